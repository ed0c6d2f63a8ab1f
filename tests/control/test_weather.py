"""The wind that a run feels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import awe
from awe.environment.unsteady import Turbulence


def mast(top=50, **wind):
    """A fixed wing, which reports the wind where it stands."""
    return awe.SystemStructure(
        environment={"wind": wind},
        points=[{"name": "top", "pos_cad": [0, 0, top], "extra_mass": 1, "wing": "vane"}],
        wings=[
            {"name": "vane", "dynamics_type": "RIGID_DYNAMICS", "type": "STATIC"}
            | {"mass": 1, "com": [0, 0, top], "inertia": [1, 1, 1, 0, 0, 0]}
        ],
    )


def wind_of(system, duration, **settings):
    return awe.simulate(system, duration, **settings).wind_w.values[:, 0]


TABLE = {"heights": [10, 100, 200], "speeds": [5, 8, 9], "veer": [0, 90, 90]}


@pytest.mark.parametrize(
    ("height", "wind"),
    [
        (2, (5, 0, 0)),
        (55, (6.5 / 2**0.5, -6.5 / 2**0.5, 0)),
        (150, (0, -8.5, 0)),
        (900, (0, -9, 0)),
    ],
)
def test_table_runs_straight_between_heights_and_veers_clockwise(height, wind):
    assert wind_of(mast(height, table=TABLE), 0.1)[-1] == approx(wind, abs=1e-9)


def test_speed_scales_a_table():
    assert wind_of(mast(200, table=TABLE, speed=4, height=100), 0.1)[-1] == approx([0, -4.5, 0])


def test_series_turns_through_north_at_its_speed():
    series = {"times": [1, 3], "speeds": [4, 8], "from": [350, 10]}
    wind = wind_of(mast(series=series), 4, sample=1)
    assert np.linalg.norm(wind, axis=1) == approx([4, 4, 6, 8, 8])
    assert wind[2] == approx([0, -6, 0], abs=1e-9)


def test_tables_are_read_in_their_units_and_written_into_the_input(write):
    write("Mast 3\ntime [min];speed [kn]\n0;10\n0,5;20\n", "wind.csv")
    system = awe.load(
        write("include: pendulum\nenvironment: {wind: {series: {file: wind.csv}}}", "kite.yaml")
    )
    series = awe.load(write(system.to_yaml(), "copy.yaml")).environment.wind.series
    assert (series.times, series.speeds) == (approx((0, 30)), approx((5.1444, 10.2889), abs=1e-4))


@pytest.mark.parametrize("text", ["time,speed\n0,10\n0,12", "time;speed\n0,5;10\n1.200;12"])
def test_bad_table_names_its_line(write, text):
    write(text, "wind.csv")
    with pytest.raises(awe.InputError, match=r"wind.csv:3.*(not above|decimal commas)"):
        awe.load(
            write("include: pendulum\nenvironment: {wind: {series: {file: wind.csv}}}", "kite.yaml")
        )


@pytest.mark.parametrize(("shape", "lowest"), [("cosine", 0), ("iec", -0.362)])
def test_gust_peaks_in_its_middle(shape, lowest):
    gust = {"start": 1, "duration": 10, "speed": 3, "shape": shape}
    added = (wind_of(mast(speed=8, gusts=[gust]), 12)[:, 0] - 8) / 3
    assert (added[20], added[120], added[220], added.min()) == approx((0, 1, 0, lowest), abs=1e-3)


def test_wind_is_a_command():
    sim = awe.Simulation(mast(speed=8))
    sim.step(1, {"wind.speed": 5, "wind.from": 180})
    assert sim["wind_w"][0] == approx([0, 5, 0])


@pytest.mark.parametrize("time_constant", [0.1, 10])
def test_turbulence_has_its_variance_and_memory(time_constant):
    process = Turbulence([time_constant] * 3, seed=1)
    values = np.array([process.at(k * time_constant / 3) for k in range(9000)])
    assert values.std() == approx(1, abs=0.03)
    assert (values[3:] * values[:-3]).mean() == approx(np.exp(-1), abs=0.03)
    assert np.corrcoef(values.T) == approx(np.eye(3), abs=0.06)


def test_intensity_scales_each_axis_of_the_wind():
    turbulence = {"intensity": 0.2, "time_constant": 4, "seed": 5}
    wind = wind_of(mast(speed=10, turbulence=turbulence, **{"from": 180}), 3, sample=3)[-1]
    along, left, up = Turbulence([4] * 3, 5).at(3)
    assert wind == approx([-1.6 * left, 10 + 2 * along, up])


@given(parts=st.integers(1, 40), seed=st.integers(0, 2**32))
def test_turbulence_is_independent_of_the_step(parts, seed):
    system = mast(speed=10, turbulence={"seed": seed})
    fine, coarse = (awe.Simulation(system) for _ in range(2))
    coarse.step(1.37)
    for _ in range(parts):
        fine.step(1.37 / parts)
    assert fine["wind_w"] == approx(coarse["wind_w"], abs=1e-9)
    assert coarse["wind_w"][0] != approx([10, 0, 0], abs=1e-4)
