"""The bundled kite that has a mesh, twist sections and three winches."""

import numpy as np
import pytest
from pytest import approx

import awe


@pytest.fixture(scope="module")
def kite():
    return awe.load("ram_air")


@pytest.mark.parametrize("wind", [6, 8, 14])
def test_parks(wind):
    run = awe.simulate(awe.load("ram_air", {"environment.wind.speed": wind}), 40)
    late = run.sel(time=slice(30, None))
    assert run.status == "ok" and not late.stalled_share.any()
    assert late.elevation.min() > 70 and np.ptp(late.elevation.values) < 0.1
    assert abs(late.azimuth).max() < 1 and (late.tether_force > 10).all()


def test_its_winches_turn_it_both_ways(kite):
    right, left = (awe.simulate(kite, 3, commands={"steering": u}) for u in (-0.3, 0.3))
    assert right.heading[-1] < -45 and right.azimuth[-1] * left.azimuth[-1] < 0
    np.testing.assert_allclose(left.heading, -right.heading, atol=0.5)
    paid_out = right.tether_length[-1] - right.tether_length[0]
    assert paid_out.sel(tether=["power", "right", "left"]).values == approx([0, -0.24, 0.24])
    assert right.reel_speed.sel(winch="right").min() == approx(-1.6)
    twist = right.twist[-1]
    assert twist.sel(station="right_outer") > twist.sel(station="left_outer") + 1


@pytest.mark.parametrize("name", ["ram_air", "soft_kite", "rigid_kite"])
def test_positive_steering_raises_the_heading_of_every_bundled_kite(name):
    free = awe.load(name, {"control.mode": "none"})
    assert awe.simulate(free, 2, commands={"steering": 0.3}).heading[-1] > 10


def test_flies_eights():
    run = awe.simulate(awe.load("ram_air", {"control.mode": "figure_eight"}), 60)
    late = run.sel(time=slice(30, None))
    assert run.status == "ok" and 20 < late.elevation.min() < late.elevation.max() < 40
    assert late.azimuth.max() > 15 and late.azimuth.min() < -15


def test_a_torque_winch_cannot_steer():
    with pytest.raises(awe.InputError, match=r"ram_air.yaml:\d+.*'right' follows a torque"):
        awe.load(
            "ram_air", {"winches.right.mode": "torque", "winches.right.max_acceleration": None}
        )
