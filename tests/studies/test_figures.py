import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import awe
from awe.plots.study import study_figures
from awe.plots.study_cases import pareto_front


def task(x=1.0, y=1.0, kind="a", seed=0):
    if x > 2.5:
        raise awe.SolveError("Too far.")
    return {"power": (x * y + seed, "W"), "$a/b$": x - y}


RANGES = {"x": (0, 3), "y": (0, 2)}
STUDIES = {
    "Heat maps, Lines, Trade-off": (awe.sweep, {"x": [3, 1, 2], "kind": ["a", "$^"]}, {"seeds": 2}),
    "Results by input, Drivers, Trade-off": (awe.sweep, RANGES, {"samples": 20}),
    "Cases": (awe.sweep, {}, {"cases": [{"name": "$^$", "x": 1}, {"name": "b", "x": 3}]}),
    "Statuses": (awe.sweep, {"x": [3, 4]}, {}),
    "History, Results by input, Trade-off": (
        awe.optimize,
        RANGES,
        {"maximize": "power", "constraints": "`$a/b$` <= 0", "max_cases": 12},
    ),
    "Tornado": (awe.sensitivity, RANGES, {}),
    "Shares of the variance, Results by input": (
        awe.sensitivity,
        RANGES,
        {"method": "sobol", "samples": 4},
    ),
    "Uncertainty bands, Distributions, Drivers": (
        awe.uncertainty,
        RANGES | {"kind": ["a", "b"]},
        {"samples": 8},
    ),
}


@pytest.mark.parametrize("titles", STUDIES)
def test_each_kind_of_study_has_its_figures_after_a_round_trip(titles, tmp_path):
    study, vary, settings = STUDIES[titles]
    study(None, vary, task, output=tmp_path / "study.nc", **settings)
    figures = study_figures(awe.load_result(tmp_path / "study.nc"))
    assert ", ".join(figures) == titles
    next(iter(figures.values())).savefig(io.BytesIO(), dpi=20)


def test_lines_and_designs_show_the_studys_numbers():
    vary = {"design.aspect_ratio": [6, 3, 4], "environment.wind.speed": [8, 9]}
    study = awe.sweep("soft_kite", vary, "check")
    figures = study_figures(study, ["span"])
    x, y = figures["Lines"].axes[0].lines[0].get_data()
    assert (x.tolist(), y.tolist()) == ([3, 4, 6], study.span.values[[1, 2, 0], 0, 0].tolist())
    fronts = figures["Designs side by side"].axes[:3]
    widths = [np.ptp(np.array(a.collections[1].get_segments())[..., 0]) for a in fronts]
    assert widths == pytest.approx(study.span.values[:, 0, 0])


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), unique=True, min_size=1))
def test_the_front_holds_the_points_that_none_beats(points):
    beaten = {p for p in points for q in points if q != p and q[0] >= p[0] and q[1] >= p[1]}
    assert {points[k] for k in pareto_front(*np.transpose(points))} == set(points) - beaten
