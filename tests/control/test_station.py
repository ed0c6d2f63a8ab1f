"""A ground station, with a weight that hangs from it on a damped line."""

import numpy as np
import pytest
from pytest import approx

import awe

WEIGHT = 100 * 9.81
DRAG = 100 * 2.0
"""In N s/m, on the weight."""


def hoist(duration=12, commands=None, **winch):
    system = awe.SystemStructure(
        environment={"air_density": 0},
        points=[
            {"name": "top", "pos_cad": [0, 0, 0], "type": "STATIC"},
            {"name": "end", "pos_cad": [0, 0, -80], "extra_mass": 100, "world_frame_damping": 2},
        ],
        tethers=[
            {"name": "t", "start_point": "top", "end_point": "end", "n_segments": 1}
            | {"unit_stiffness": 2e6, "unit_damping": 2e5, "init_tether_force": WEIGHT}
        ],
        winches=[{"name": "w", "tethers": ["t"], "inertia": 0.2, **winch}],
    )
    return awe.simulate(system, duration, commands=commands).isel(winch=0, tether=0)


def test_force_control_holds_the_tension_whatever_the_friction():
    end = hoist(mode="force", force=600, viscous_friction=50).isel(time=-1)
    assert (end.tether_force, end.reel_speed) == approx((600, (WEIGHT - 600) / DRAG), rel=1e-3)


def test_torque_and_speed_control_give_the_same_steady_reel_out():
    drum = {"viscous_friction": 50, "coulomb_friction": 30, "max_speed": 8, "efficiency": 0.8}
    pull = WEIGHT - 2 * DRAG
    motor = pull - 30 - 2 * 50
    for mode in {"torque": -0.1 * motor}, {"mode": "speed", "speed": 2}:
        end = hoist(**drum, **mode).isel(time=-1)
        assert (end.reel_speed, end.tether_force) == approx((2, pull), rel=1e-3)
        assert end.electrical_power == approx(0.8 * motor * 2, rel=1e-3)


def test_hoisting_draws_more_than_it_lifts():
    end = hoist(mode="speed", speed=-1, efficiency=0.8).isel(time=-1)
    assert end.electrical_power == approx(-(WEIGHT + DRAG) / 0.8, rel=1e-3)


def test_length_control_arrives_within_its_limits():
    run = hoist(20, mode="length", length=60, max_speed=3, max_acceleration=1)
    assert run.tether_length[-1] == approx(60, abs=0.01)
    assert run.tether_length.min() > 59.8
    assert abs(run.reel_speed).max() == approx(3, rel=0.03)
    assert abs(run.reel_speed.differentiate("time")).max() < 1.02


@pytest.mark.parametrize(
    ("limits", "force", "speed"),
    [
        ({"max_force": 700}, 700, (WEIGHT - 700) / DRAG),
        ({"max_force": 700, "max_speed": 1}, WEIGHT - DRAG, 1),
        ({"max_power": 600}, 1089, -0.551),
    ],
)
def test_limits_overrule_the_command(limits, force, speed):
    end = hoist(mode="speed", speed=-0.8, **limits).isel(time=-1)
    assert (end.tether_force, end.reel_speed) == approx((force, speed), rel=0.02)


def test_acceleration_limit_holds_a_falling_weight():
    run = hoist(2, mode="force", force=0, max_acceleration=1, max_force=2000)
    assert np.diff(run.reel_speed[::5]) / 0.25 == approx(1, rel=0.03)


def test_a_command_changes_the_mode():
    run = hoist(commands={"w.length": ([0, 10], [80, 90])}, mode="force", force=WEIGHT)
    assert run.tether_length.sel(time=[6, 12]).values == approx([86, 90], abs=0.1)
