import json
import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import awe


def test_swings_of_a_weight_follow_its_inputs(awe_command):
    status, output, _ = awe_command(
        *("sensitivity", "pendulum", "--of", "tether_force", "--json"),
        *("--vary", "tethers.line.length", "--vary", "points.bob.extra_mass=0.5:2"),
        *("--vary", "environment.gravity=5%"),
    )
    ranking = json.loads(output)["ranking"]["tether_force"]
    weight = awe.trim(awe.load("pendulum")).value("tether_force")
    swings = {
        "points.bob.extra_mass": 1.5 * 9.81,
        "environment.gravity": 0.1 * weight,
        "tethers.line.length": 0.2 * (weight - 9.81),
    }
    assert (status, [row["parameter"] for row in ranking]) == (0, list(swings))
    assert [row["swing"] for row in ranking] == approx(list(swings.values()), rel=1e-4)


def test_an_input_with_a_failed_end_has_no_rank():
    study = awe.sensitivity(None, {"x": (-1, 3), "y": (0, 1)}, lambda x, y: math.sqrt(x) + y)
    assert study["rank"].values[0] == approx([math.nan, 1], nan_ok=True)


@pytest.mark.parametrize(
    ("asked", "message"),
    [({"of": "lfit"}, "Did you mean 'lift'"), ({"of": "lift/drag", "keep": "lift"}, "keep: ")],
)
def test_a_result_that_will_be_missing_is_refused_at_the_first_case(asked, message):
    lines = []
    with pytest.raises(awe.InputError, match=message):
        awe.sensitivity(
            None,
            {"x": (1, 2)},
            lambda x: {"lift": x, "drag": x * x},
            method="sobol",
            workers=1,
            progress=lines.append,
            **asked,
        )
    assert not lines


def test_sobol_indices_of_ishigamis_function():
    def ishigami(x, y, z):
        return math.sin(x) + 7 * math.sin(y) ** 2 + 0.1 * z**4 * math.sin(x)

    vary = dict.fromkeys("xyz", (-math.pi, math.pi))
    study = awe.sensitivity(None, vary, ishigami, method="sobol", samples=1024)
    parts = np.array([(1 + 0.1 * math.pi**4 / 5) ** 2 / 2, 49 / 8, 0.08 * math.pi**8 / 225])
    x, y, both = parts / parts.sum()
    assert study.first_order.values[0] == approx([x, y, 0], abs=0.05)
    assert study.total_order.values[0] == approx([x + both, y, both], abs=0.05)
    assert (abs(study.first_order - [x, y, 0]) < 2 * study.first_order_error).all()


def test_bands_of_a_sum_of_normal_inputs():
    def total(a, b, gain):
        if gain == 3 and a > 1:
            raise awe.SolveError("Too much.")
        return gain * (a + b)

    vary = {"a": "normal(1,3)", "b": stats.norm(2, 4), "gain": [1, 2, 3]}
    study = awe.uncertainty(None, vary, total, samples=256)
    exact = stats.norm(3, 5).ppf(study["quantile"])
    assert study.value_band.values[:2] / [[1], [2]] == approx(np.array([exact, exact]), abs=0.4)
    assert (study.value_mean[0], study.value_std[0]) == approx((3, 5), rel=0.03)
    assert study.failed_share.values == approx([0, 0, 0.5])


def test_a_change_needs_a_value_to_start_from():
    with pytest.raises(awe.InputError, match="10% of it is no change"):
        awe.sensitivity("pendulum", ["environment.wind.speed"])
