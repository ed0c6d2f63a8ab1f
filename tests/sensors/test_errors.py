"""Each statistic is held to four of its standard errors."""

import numpy as np
import pytest
from pytest import approx

import awe

Q = np.array([[4, 1.5, 0], [1.5, 1, -0.2], [0, -0.2, 0.5]])
COUNT = 2000


def many(rig, **keys):
    rows = ({"name": k, "type": "gyroscope", **keys} for k in range(COUNT))
    return rig(*rows)


def assert_covariance(a, b, expected, of_a, of_b):
    spread = np.sqrt((np.outer(np.diag(of_a), np.diag(of_b)) + expected**2) / len(a))
    assert np.abs((a.T @ b / len(a) - expected) / spread).max() < 4


def test_noise_is_white_and_normal_with_its_covariance(rig):
    system = many(rig, noise_covariance=Q, bias=[1, 2, 3], rate=2000)
    noise = awe.simulate(system, 0.025, sample=0.0005).gyroscope_rate.values - [1, 2, 3]
    assert_covariance(noise[0], noise[0], Q, Q, Q)
    flat, later = noise[:-1].reshape(-1, 3), noise[1:].reshape(-1, 3)
    assert_covariance(flat, flat, Q, Q, Q)
    assert_covariance(flat, later, 0 * Q, Q, Q)
    assert_covariance(flat[1:], flat[:-1], 0 * Q, Q, Q)
    assert np.mean((flat[:, 0] / 2) ** 4) == approx(3, abs=4 * (96 / len(flat)) ** 0.5)


@pytest.mark.parametrize("rate", [0.5, 10, 2000])
def test_the_walk_has_the_exact_covariance_at_any_rate(rig, rate):
    taus = np.array([0.7, 3, 10])
    sim = awe.Simulation(many(rig, bias_walk_covariance=Q, bias_time_constant=taus, rate=rate))
    assert not sim["gyroscope_rate"].any()

    def gained(time):
        decay = np.add.outer(1 / taus, 1 / taus)
        return Q * -np.expm1(-decay * time) / decay

    for time in (2, 6, 1030, 5000):
        sim.step_to(time)
        walk = sim["gyroscope_rate"]
        assert_covariance(walk, walk, *[gained(time)] * 3)
        sim.step(lag := 1 / rate)
        kick = sim["gyroscope_rate"] - np.exp(-lag / taus) * walk
        assert_covariance(kick, kick, *[gained(lag)] * 3)
        assert_covariance(walk, kick, 0 * Q, gained(time), gained(lag))


def test_a_free_walk_spreads_with_the_root_of_time(rig):
    run = awe.simulate(many(rig, bias_walk=[1, 1e-6, 0], rate=1000), 100, sample=1)
    walk = run.gyroscope_rate.values
    assert walk[-1].std(axis=0) == approx([10, 1e-5, 0], rel=4 / (2 * COUNT) ** 0.5)
    assert np.diff(walk, axis=0).std(axis=(0, 1)) == approx([1, 1e-6, 0], rel=0.007)


def test_temperature_shifts_the_bias_and_widens_the_noise(rig):
    keys = {"noise": 1, "bias_per_kelvin": [0.1, 0, 0], "noise_per_kelvin": [0, 0.05, 0]}
    rows = {"type": "gyroscope", **keys}
    usual, hot = (
        awe.Simulation(rig(rows, environment={"temperature": celsius}))["gyroscope_rate"][0]
        for celsius in (15, 35)
    )
    assert hot == approx(usual * [1, 2, 1] + [2, 0, 0])


def test_errors_depend_on_nothing_but_seed_name_and_sample(rig):
    row = {"type": "gyroscope", "rate": 333, "noise": 1, "bias_walk": 1, "bias_time_constant": 2}

    class Reader:
        rate = 77

        def work(self, view):
            view.sensor("gyroscope")

    def last(*rows, **settings):
        run = awe.simulate(rig(*rows), 3, **settings)
        return run.gyroscope_rate.sel(gyroscope="gyroscope")[-1].values.tolist()

    expected = last(row)
    assert last(row, sample=1.3) == expected
    assert last(row, integrator="rk4", step=0.013) == expected
    assert last(row, integrator="implicit", plugins=[Reader()]) == expected
    assert last(row | {"name": "other"}, row) == expected
    assert last(row | {"seed": 1}) != expected


@pytest.mark.parametrize("settings", [{"integrator": "rk4", "step": 0.007}, {"rtol": 1e-2}])
def test_turbulence_has_its_statistics_at_any_step(rig, settings):
    """A pitot that flies fast through eddies reads them."""
    eddies = {"sigma": [2, 0, 0], "time_constant": 0.5}
    environment = {"gravity": 0, "wind": {"turbulence": eddies}}
    system = rig({"type": "pitot", "rate": 7}, body={"vel_w": [50, 0, 0]}, environment=environment)
    run = awe.simulate(system, 400, sample=3 / 7, **settings)
    wind = 50 - run.pitot_airspeed.values[3:-1, 0]
    assert wind.std() == approx(2, rel=4 * (0.72 / len(wind)) ** 0.5)
    assert np.corrcoef(wind[1:], wind[:-1])[0, 1] == approx(np.exp(-6 / 7), abs=0.12)
    other = awe.simulate(system, 6, sample=1 / 7, integrator="implicit")
    assert other.pitot_airspeed.values[::3] == approx(run.pitot_airspeed.values[:15])
