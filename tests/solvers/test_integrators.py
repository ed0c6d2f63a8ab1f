import numpy as np
import pytest
from pytest import approx
from scipy.special import ellipj, ellipk

import awe
from awe.solvers.tableaus import ESDIRK3, ESDIRK4


@pytest.mark.parametrize("tableau", [ESDIRK3, ESDIRK4])
def test_tableau_has_its_order_and_is_l_stable(tableau):
    a, b, c = tableau.a, tableau.a[-1], tableau.c
    for power in range(tableau.order):
        assert b @ c**power == approx(1 / (power + 1))
    for power in range(tableau.order - 1):
        assert tableau.error @ c**power == approx(0, abs=1e-12)
    assert a @ c == approx(c**2 / 2)
    assert np.linalg.solve(np.eye(len(c)) + 1e9 * a, np.ones(len(c)))[-1] == approx(0, abs=1e-6)


@pytest.mark.parametrize("integrator", ["esdirk3", "esdirk4", "scipy-bdf", "scipy-radau"])
def test_stiff_pendulum_follows_the_elliptic_solution(integrator):
    one_stiff_line = {"n_segments": 1, "diameter_mm": 20, "density": 0}
    overrides = {f"tethers.line.{key}": value for key, value in one_stiff_line.items()}
    system = awe.load("pendulum", overrides=overrides | {"environment.air_density": 0})
    result = awe.simulate(system, 10, sample=1, rtol=1e-6, integrator=integrator)
    k = np.sin(np.radians(15))
    phase = ellipk(k**2) - np.sqrt(9.81 / 10) * result.time.values
    angle = 2 * np.arcsin(k * ellipj(phase, k**2)[0])
    assert result.pos_w.sel(point="bob", xyz="x").values == approx(10 * np.sin(angle), abs=5e-4)


def test_rigid_kite_agrees_with_scipy():
    system = awe.load("rigid_kite")
    ours, theirs = (
        awe.simulate(system, 2, integrator=name, rtol=rtol)
        for name, rtol in (("auto", 1e-3), ("scipy-radau", 1e-4))
    )
    assert ours.pos_w.values == approx(theirs.pos_w.values, abs=0.02)
    assert ours.tether_force.values == approx(theirs.tether_force.values, rel=0.01)


def test_newton_seldom_fails_on_a_soft_kite():
    sim = awe.Simulation(awe.load("soft_kite"))
    sim.step(60)
    assert sim.stepper.control["diverged"] < 0.01 * sim.stepper.control["steps"]


def test_small_pendulum_is_not_lost_beside_a_heavy_one():
    def swing(*extra):
        lines = [("small", 0.2, 1e-3), *extra]
        system = awe.SystemStructure(
            environment={"air_density": 0},
            points=[{"name": "top", "pos_cad": [0, 0, 0], "type": "STATIC"}]
            + [
                {"name": n, "pos_cad": [0.1 * length, 0, -length], "extra_mass": m}
                for n, length, m in lines
            ],
            segments=[
                {"point_i": "top", "point_j": n, "unit_stiffness": 1e6 * m, "unit_damping": 1e3 * m}
                for n, _, m in lines
            ],
        )
        return awe.simulate(system, 10, sample=1).pos_w.sel(point="small").values

    assert swing(("large", 100, 1e4)) == approx(swing(), abs=2e-4)


def test_failed_solve_names_time_and_part_and_keeps_its_log():
    @awe.law
    def runaway(p: awe.Point):
        return awe.Load([1 + p.vel[0] ** 2, 0, 0], on=p)

    system = awe.SystemStructure(
        points=[{"name": "rocket", "pos_cad": [0, 0, 0], "extra_mass": 1}],
        laws=[{"law": runaway, "ports": {"p": "rocket"}}],
    )
    with pytest.raises(awe.SolveError, match=r"t = 1\.57.* point 'rocket'.* residual") as caught:
        awe.simulate(system, 5)
    assert caught.value.partial.status == "failed"
    assert caught.value.partial.time[-1] == approx(1.55)
