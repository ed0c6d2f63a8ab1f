import json
import math
import runpy
from pathlib import Path

import pytest
from pytest import approx

import awe

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "scripts/benchmark_studies.py"))


def test_it_finds_loyds_reel_speed():
    found = BENCHMARK["loyd"]()
    assert found["reel speed over the wind along the tether"] == approx(1 / 3, rel=0.01)
    assert found["power over Loyd's limit"] == approx(1, rel=0.02)


def test_it_finds_the_twist_for_elliptic_loading(tmp_path):
    found = BENCHMARK["elliptic"](tmp_path)
    # The optimum of 80 panels is not quite that of a continuous wing, so it must be the better.
    assert found["span efficiency"] >= found["span efficiency of the exact twist"]
    assert (
        found["largest error of twist, degrees"] < -0.05 * found["exact twist of the tip, degrees"]
    )
    assert found["span efficiency"] == approx(1, rel=0.01)


@pytest.mark.parametrize("method", ["cobyqa", "slsqp", "evolution"])
def test_each_method_meets_a_constraint_beside_cases_that_fail(method):
    def plane(x, y):
        if x < -0.5:
            raise awe.SolveError("It crashed.")
        return x + 2 * y

    vary = {"x": (-2, 2), "y": (-2, 2)}
    found = awe.optimize(
        None,
        vary,
        plane,
        maximize="value",
        constraints="x^2 + y^2 <= 1",
        method=method,
        max_cases=900,
    )
    best = found.sel(case=found.best)
    assert best.objective == approx(math.sqrt(5), rel=2e-3) == found.objective[found.feasible].max()
    assert json.loads(found.held_by) == ["x^2 + y^2 <= 1"]
    assert not found.feasible[found.status == "failed"].any()


def test_a_constraint_beside_a_free_optimum_does_not_hold_it():
    found = awe.optimize(
        None, {"x": (0, 5)}, lambda x: (x - 2) ** 2, minimize="value", constraints="x >= 1.98"
    )
    assert (found.x[found.best], found.held_by) == (approx(2, abs=1e-3), "[]")


def test_the_end_of_the_polars_holds_it_and_is_flagged(awe_command, write):
    write("alpha,cl,cd,cm\n-10,-1,0.01,0\n0,0,0.01,0\n6,0.6,0.01,0\n", "section.csv")
    write("design: {type: rigid, area: 8, airfoil: {file: section.csv}}")
    words = "optimize kite.yaml --task polar --vary alpha=0:20 --maximize CL -o best.nc --json"
    first, again = (json.loads(awe_command(*words.split())[1]) for _ in range(2))
    assert first["held_by"] == ["stall, or the end of the polars"]
    assert 6 < first["best"]["alpha"] < 10
    assert first["statuses"]["stalled"] > 0
    assert (again["reused"], again["best"]) == (first["cases"], first["best"])


def test_a_count_stays_whole():
    found = awe.optimize(
        "pendulum", {"tethers.line.n_segments": (1, 9)}, "check", minimize="abs(points - 7)"
    )
    assert found["tethers.line.n_segments"][found.best] == 6


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--maximize mass --constraint mass>=5", 1, "misses mass>=5 by 2.98"),
        ("--maximize mas", 2, "Did you mean 'mass'"),
        ("--maximize mass+", 2, "no formula"),
        ("--maximize open(mass)", 2, "no formula"),
        ("--maximize mass --constraint mass", 2, "one comparison"),
        ("--maximize mass --method newton", 2, "no method"),
        ("", 2, "aim is not clear"),
    ],
)
def test_no_optimum_is_no_result(awe_command, words, status, message):
    start = "optimize pendulum --task check --vary points.bob.extra_mass=1:2"
    code, output, errors = awe_command(*start.split(), *words.split())
    assert (code, output, message in errors) == (status, "", True), errors
