import numpy as np
import pytest

import awe
from awe.engine.linear import constraint_jacobian, displace

G = 9.81
Y = [0, 1, 0]


def bar(name, length, mass=1.0):
    across = mass * length**2 / 12
    return {
        "name": name,
        "mass": mass,
        "com": [length / 2, 0, 0],
        "inertia": [1e-3, across, across],
    }


def four_bar(lengths=(1, 3, 2), ground=3.2, crank=None, guesses=(1.0, 1.5)):
    names = ["crank", "coupler", "rocker"]
    starts = [crank or {"q": -1.0, "hold": True, "u": 6}, *({"q": q} for q in guesses)]
    return awe.SystemStructure(
        environment={"air_density": 0},
        bodies=[bar(name, length) for name, length in zip(names, lengths, strict=True)],
        joints=[
            {"name": name, "parent": parent, "child": name, "axis": Y, "parent_pos": [x, 0, 0]}
            | own
            for name, parent, x, own in zip(
                names, [None, *names], [0, *lengths], starts, strict=False
            )
        ],
        nodes=[
            {"name": "foot", "pos_cad": [ground, 0, 0]},
            {"name": "end", "body": "rocker", "pos_cad": [lengths[2], 0, 0]},
        ],
        loops=[{"name": "pivot", "node_a": "foot", "node_b": "end", "axis": Y}],
    )


def bennett():
    """Four skew pins: six constraints on four coordinates, and yet it moves."""
    twists = [30, 60] * 2
    ends = [{"pos": [np.sin(np.radians(t)), 0, 0], "rot": [t, 0, 0]} for t in twists]
    joints = [{"name": "a", "child": "a", "q": 1.0, "u": 2, "hold": True, "parent_rot": [50, 0, 0]}]
    for parent, child, end, guess in zip("ab", "bc", ends, (2.0, -1.0), strict=False):
        place = {"parent_pos": end["pos"], "parent_rot": end["rot"]}
        joints.append({"name": child, "parent": parent, "child": child, "q": guess, **place})
    return awe.SystemStructure(
        environment={"air_density": 0},
        bodies=[bar(name, end["pos"][0]) for name, end in zip("abc", ends, strict=False)],
        joints=joints,
        nodes=[
            {"name": "end", "body": "c", "pos_cad": ends[2]["pos"], "rot": ends[2]["rot"]},
            {"name": "foot", "pos_cad": np.negative(ends[3]["pos"]), "rot": [50 - 60, 0, 0]},
        ],
        loops=[{"name": "d", "node_a": "end", "node_b": "foot", "q": -2.0}],
    )


def energy(system, run):
    parts = system.bodies.values()
    masses = np.array([body.mass for body in parts])
    spins_b = np.einsum("tbij,tbi->tbj", run.R_b_to_w, np.radians(run.omega_w))
    turning = np.einsum("tbi,bij,tbj->t", spins_b, [body.inertia_cad for body in parts], spins_b)
    per_mass = (run.body_vel_w.values**2).sum(axis=2) / 2 + G * run.body_pos_w.values[..., 2]
    return turning / 2 + per_mass @ masses


@pytest.mark.parametrize("make", [four_bar, bennett])
@pytest.mark.parametrize(("integrator", "duration"), [("auto", 100), ("implicit", 10)])
def test_loops_stay_closed_and_keep_their_energy(make, integrator, duration):
    system = make()
    run = awe.simulate(system, duration, integrator=integrator, rtol=1e-5)
    gap = run.node_pos_w.sel(node="end") - run.node_pos_w.sel(node="foot")
    z_axes = run.R_n_to_w.sel(axis="y" if make is four_bar else "z")
    assert abs(gap).max() < 1e-10 and abs(z_axes.diff("node")).max() < 1e-10
    assert run.loop_error.max() < 1e-10
    assert abs(run.q[0, 0]) == 1 and np.ptp(run.q.values[:, 0]) > 1
    assert np.ptp(energy(system, run)) < 2e-3


def test_a_parallelogram_swings_as_one_pendulum_and_shares_its_weight():
    crank = {"q": np.pi / 2 + 0.3, "hold": True}
    system = four_bar((1, 2, 1), 2, crank, guesses=(-1.7, -1.3))
    sim = awe.Simulation(system)
    inertia = 2 * (1 / 12 + 1 / 4) + 1
    assert sim["udot"][0] == pytest.approx(-2 * G * np.sin(0.3) / inertia)
    still = awe.Simulation(four_bar((1, 2, 1), 2, {"q": np.pi / 2, "hold": True}, (-1.5, -1.5)))
    np.testing.assert_allclose(still["joint_force_w"][[0, 3]], [[0, 0, 1.5 * G]] * 2, atol=1e-8)
    np.testing.assert_allclose(still["joint_torque_w"][3], 0, atol=1e-8)


def test_a_driven_crank_reports_the_power_that_it_gives():
    system = four_bar(crank={"q": -1.0, "u": 2, "prescribed": True})
    run = awe.simulate(system, 1, sample=1e-3, rtol=1e-6)
    power = np.gradient(energy(system, run), run.time, edge_order=2)
    np.testing.assert_allclose(2 * run.drive_force[:, 0], power, atol=2e-3)


def test_a_linkage_driven_past_its_reach_fails_and_one_too_short_is_refused():
    crank = {"q": -0.5, "u": -1, "prescribed": True}
    with pytest.raises(awe.SolveError, match="past its reach"):
        awe.simulate(four_bar((2, 2, 2), 3.2, crank), 5)
    with pytest.raises(awe.InputError, match="loop 'pivot' cannot be closed"):
        awe.Simulation(four_bar(ground=7))


@pytest.mark.parametrize("guesses", [(1.0, 2.5), (2.5, -1.5)])
def test_assembly_takes_the_fold_that_was_guessed(guesses):
    closed = awe.assemble(four_bar(guesses=guesses))
    found = [closed.joints[name].q[0] for name in ("coupler", "rocker")]
    np.testing.assert_allclose(found, guesses, atol=0.7)


def test_assembly_finds_a_fold_from_a_straight_start():
    closed = awe.assemble(four_bar(crank={"u": 1}, guesses=(None, None)))
    rocker = closed.bodies["rocker"]
    np.testing.assert_allclose(rocker.pos_w + rocker.R_b_to_w[:, 0], [3.2, 0, 0], atol=1e-9)
    assert closed.joints["crank"].u == (1,)


def test_the_constraint_jacobian_matches_differences():
    machine = awe.Simulation(bennett()).machine
    jacobian, errors, rates = constraint_jacobian(machine, 0.0)
    assert np.linalg.matrix_rank(jacobian, 1e-9) == 3
    np.testing.assert_allclose([errors, rates, jacobian @ machine.U], 0, atol=1e-10)
    displace(machine, step := 1e-7 * np.array([1, -2, 3, 0.5]))
    np.testing.assert_allclose(constraint_jacobian(machine, 0.0)[1], jacobian @ step, atol=1e-12)


def wheels(second=None, **blocks):
    bodies = [
        {"name": n, "mass": 3, "com": [0, 0, 0], "inertia": [j] * 3}
        for n, j in zip("ab", (1, 2), strict=True)
    ]
    joints = [{"name": "a", "child": "a", "force": 5}, {"name": "b", "child": "b"} | (second or {})]
    nodes = [{"name": f"on_{name}", "body": name} for name in "ab"]
    blocks = {"bodies": bodies, "joints": joints, "nodes": nodes} | blocks
    return awe.SystemStructure(environment={"gravity": 0}, **blocks)


@pytest.mark.parametrize("integrator", ["auto", "implicit", "verlet"])
def test_gears_give_their_closed_form(integrator):
    gears = [{"name": "mesh", "leader": "a", "follower": "b", "ratio": -3, "offset": 0.2}]
    run = awe.simulate(wheels(ratios=gears), 2, integrator=integrator)
    acceleration = 5 / (1 + 2 * 3**2)
    np.testing.assert_allclose(run.q[-1], [2 * acceleration, 0.2 - 6 * acceleration], atol=1e-9)
    np.testing.assert_allclose(run.ratio_force, -3 * 2 * acceleration)


def test_constant_velocity_joints_tie_shafts_at_an_angle_and_slides():
    tie = {"name": "cv", "node_a": "on_a", "node_b": "on_b"}
    run = awe.simulate(wheels({"parent_rot": [40, 0, 0]}, constant_velocities=[tie]), 1)
    np.testing.assert_allclose(run.u[-1], 5 / 3)
    joints = [{"name": name, "type": "linear", "child": name} for name in "ab"]
    joints[0] |= {"force": 5, "u": 1}
    joints[1] |= {"parent_rot": [90, 0, 0]}
    ties = [tie | {"type": "translational", "ratio": 2}]
    run = awe.simulate(wheels(joints=joints, constant_velocities=ties), 1)
    np.testing.assert_allclose(run.u[-1], np.array([1, 2]) * (1 + 5 / 15))


def test_a_free_body_on_a_cut_ball_joint_moves_as_on_a_ball_joint():
    body = {"name": "top", "mass": 2, "pos": [0.5, 0, 0], "inertia": [0.3, 0.2, 0.25]}
    nodes = [{"name": "foot"}, {"name": "tip", "body": "top"}]
    cut = {"name": "j", "type": "spherical", "node_a": "foot", "node_b": "tip"}
    joint = {"name": "j", "type": "spherical", "child": "top", "u": [5, 0, 0]}
    systems = (
        awe.SystemStructure(bodies=[body | {"omega_b": [5, 0, 0]}], nodes=nodes, loops=[cut]),
        awe.SystemStructure(bodies=[body], joints=[joint]),
    )
    found, expected = (awe.simulate(system, 2, rtol=1e-7) for system in systems)
    for name in ("body_pos_w", "q", "joint_force_w", "joint_torque_w"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-5)
