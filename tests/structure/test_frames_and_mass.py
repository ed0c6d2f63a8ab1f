import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import awe
from awe.structure.drift import frame_drift
from awe.structure.summary import mass_budget

METHODS = ["EIGEN_DECOMP", "Y_ROTATION"]
SECTIONS = [{"le": [-0.4, y, 3], "te": [0.6, y, 3]} for y in (2, -2)]


def body_with(inertia, **keys):
    row = {"name": "b", "pos": [0, 0, 0], "mass": 1, "inertia": inertia, **keys}
    return awe.SystemStructure(bodies=[row]).bodies["b"]


def y_angle(body):
    """The angle of the turn about y that maps CAD to principal axes, in degrees."""
    return np.degrees(np.arctan2(body.R_p_to_c.T[0, 2], body.R_p_to_c.T[0, 0]))


@pytest.mark.parametrize("method", METHODS)
def test_case_8_mass_properties_of_seven_points(method):
    edges = [[x, y, z + 0.3 * (x > 0)] for y, z in ((1, 2), (0, 2.5), (-1, 2)) for x in (-0.5, 0.5)]
    points = [{"pos_cad": pos, "extra_mass": 0.1, "wing": "w"} for pos in edges]
    wing = awe.SystemStructure(
        points=[*points, {"pos_cad": [0, 0, 0], "extra_mass": 1, "wing": "w"}],
        wings=[
            {"name": "w", "dynamics_type": "RIGID_DYNAMICS", "principal_frame_method": method}
            | {"origin": 7, "z_ref_points": [7, 3], "y_ref_points": [5, 1]}
        ],
    ).wings["w"]
    inertia = [[2.459437, 0, -0.045], [0, 2.209437, 0], [-0.045, 0, 0.55]]
    assert wing.mass == pytest.approx(1.6)
    assert_allclose(wing.com_cad, [0, 0, 0.86875], atol=1e-12)
    assert_allclose(wing.inertia_cad, inertia, atol=1e-6)
    assert_allclose(wing.inertia_principal, [2.460497, 2.209437, 0.548940], atol=1e-6)
    assert y_angle(wing) == pytest.approx(-1.3493, abs=1e-4)
    assert_allclose(wing.R_b_to_c[:, 0], [0.980581, 0, 0.196116], atol=1e-6)
    assert_allclose(wing.com_offset_b, [0.170376, 0, 0.851879], atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_case_9_principal_axes(method):
    body = body_with([2, 3, 4, 0, 0.5, 0], principal_frame_method=method)
    assert y_angle(body) == pytest.approx(-13.2825, abs=1e-4)
    in_principal = body.R_p_to_c.T @ body.inertia_cad @ body.R_p_to_c
    assert_allclose(in_principal, np.diag([1.88197, 3, 4.11803]), atol=1e-5)


def test_y_rotation_with_equal_moments_and_without_symmetry():
    body = body_with([3, 3, 3, 0, 0.5, 0], principal_frame_method="Y_ROTATION")
    assert_allclose(
        body.R_p_to_c.T @ body.inertia_cad @ body.R_p_to_c, np.diag([3.5, 3, 2.5]), atol=1e-14
    )
    assert_allclose(body_with([3, 3, 3], principal_frame_method="Y_ROTATION").R_p_to_c, np.eye(3))
    with pytest.raises(awe.InputError, match="'b' is not symmetric"):
        body_with([3, 3, 3, 0.1, 0, 0], principal_frame_method="Y_ROTATION")


@given(st.integers(0, 2**32 - 1), st.sampled_from([(2, 3, 4), (2, 2, 3), (2, 2, 2)]))
def test_principal_axes_are_right_handed_and_diagonalise(seed, moments):
    turn = Rotation.random(rng=seed).as_matrix()
    body = body_with(turn @ np.diag(moments) @ turn.T)
    in_principal = body.R_p_to_c.T @ body.inertia_cad @ body.R_p_to_c
    assert_allclose(in_principal, np.diag(body.inertia_principal), atol=1e-10)
    assert np.linalg.det(body.R_p_to_c) == pytest.approx(1)
    assert np.trace(body.R_p_to_c) > 1.8


def test_moments_in_a_frame_turned_about_z():
    body = body_with([1, 2, 2.5], Q_b_to_w=[0.5**0.5, 0, 0, 0.5**0.5])
    assert_allclose(body.inertia_cad, np.diag([2, 1, 2.5]), atol=1e-14)


@pytest.mark.parametrize(("density", "mass"), [(724, 0.071079), (7800, 0.765763)])
def test_case_18_each_end_gets_half_a_line(density, mass):
    system = awe.SystemStructure(
        points=[{"pos_cad": [0, 0, 0], "type": "STATIC"}, {"pos_cad": [0, 0, -10]}],
        segments=[{"point_i": 1, "point_j": 2, "diameter_mm": 5, "density": density}],
    )
    assert_allclose([point.mass for point in system.points.values()], mass, atol=1e-6)
    assert system.mass == pytest.approx(2 * mass, abs=1e-5)


@pytest.mark.parametrize("dynamics", ["RIGID_DYNAMICS", "PARTICLE_DYNAMICS"])
def test_every_mass_counts_once(box_kite, dynamics):
    blocks = box_kite(dynamics, mass=3)
    for line in blocks["segments"] + blocks["tethers"]:
        line |= {"mass_per_length": 0.1, "l0" if "point_i" in line else "length": 4}
    system = awe.SystemStructure(blocks)
    assert system.mass == pytest.approx(3 + 6 * 0.2 + 1 + 5 * 0.4)
    assert system.wings["kite"].mass == pytest.approx(3 + 6 * 0.2 + 4 * 0.2)
    assert sum(mass_budget(system).values()) == pytest.approx(system.mass)


def test_own_mass_and_point_masses_combine_by_parallel_axes():
    body = awe.SystemStructure(
        points=[{"pos_cad": [3, 0, 0], "extra_mass": 1, "body": "b"}],
        bodies=[{"name": "b", "pos": [0, 0, 0], "mass": 2, "inertia": [1, 1, 1]}],
    ).bodies["b"]
    assert_allclose([body.pos_cad, body.com_cad], [[0, 0, 0], [1, 0, 0]])
    assert_allclose(body.inertia_cad, np.diag([1, 7, 7]))


def test_a_rigid_wing_without_reference_points_keeps_cad_axes_at_its_centre_of_mass(box_kite):
    blocks = box_kite(origin=None, z_ref_points=None, y_ref_points=None)
    wing = awe.SystemStructure(blocks).wings["kite"]
    assert_allclose(wing.R_b_to_c, np.eye(3))
    assert_allclose([wing.pos_cad, wing.com_cad], [[0.1, 0, 18.5 / 6]] * 2, atol=1e-14)


def test_references_are_means_or_weighted_means(box_kite):
    top = [["le_mid", 0.6], ["te_mid", 0.4]]
    system = awe.SystemStructure(
        box_kite(origin=["le_left", "te_right"], z_ref_points=["kcu", top])
    )
    assert_allclose(system.wings["kite"].pos_cad, [0.1, 0, 2.95])
    assert_allclose(system.wings["kite"].R_b_to_c, np.eye(3), atol=1e-15)
    scaled = awe.SystemStructure(box_kite(origin={"le_mid": 0.3, "te_mid": 0.2}))
    assert_allclose(scaled.wings["kite"].pos_cad, [0, 0, 3.36], atol=1e-15)
    assert "sum to 0.5" in scaled.notices[0]


@pytest.mark.parametrize(
    ("pair", "words"),
    [
        (["le_mid", "kcu"], "'le_mid' to 'kcu'.* collinear"),
        (["kcu", "kcu"], "'kcu' to 'kcu' coincide"),
    ],
)
def test_degenerate_reference_points_name_the_wing_and_the_points(box_kite, pair, words):
    with pytest.raises(awe.InputError, match=f"on wing 'kite'.*{words}"):
        awe.SystemStructure(box_kite(y_ref_points=pair))


@pytest.mark.parametrize(
    ("dynamics", "kind"), [("RIGID_DYNAMICS", "BODY_STATIC"), ("PARTICLE_DYNAMICS", "DYNAMIC")]
)
@pytest.mark.parametrize("own_side", [{"wing": "kite"}, {"wing_idx": 1}, {"type": "WING"}])
def test_a_point_joins_a_wing_from_either_side(box_kite, dynamics, kind, own_side):
    listed = awe.SystemStructure(box_kite(dynamics))
    blocks = box_kite(dynamics, points=["le_left", "te_left"])
    for row in blocks["points"][2:6]:
        row |= own_side
    joined = awe.SystemStructure(blocks)
    assert joined.wings["kite"].points == listed.wings["kite"].points
    assert_allclose(joined.wings["kite"].inertia_cad, listed.wings["kite"].inertia_cad)
    assert joined.points["le_right"].type == kind


def test_a_particle_wing_may_consist_of_its_reference_points(box_kite):
    wing = awe.SystemStructure(box_kite("PARTICLE_DYNAMICS", points=[])).wings["kite"]
    assert set(wing.points) == {"kcu", "le_mid", "le_left", "le_right"}


def test_a_rigid_wing_keeps_its_aero_sections_moved_into_the_body_frame(box_kite):
    aero = {"sections": SECTIONS, "airfoil": "inviscid", "panels": 4}
    system = awe.SystemStructure(box_kite(aero=aero, origin="te_mid", aero_z_offset=0.25))
    wing = system.wings["kite"]
    tip_cad = wing.pos_cad + wing.R_b_to_c @ (wing.surface_b.le[0] - [0, 0, 0.25])
    assert_allclose(tip_cad, [-0.4, 2, 3], atol=1e-14)
    assert system.start == "settled"


def test_a_particle_wing_takes_its_shape_from_its_chords(box_kite):
    order = ["te_right", "le_right", "le_left", "te_left", "te_mid", "le_mid"]
    aero = {"sections": SECTIONS, "airfoil": "inviscid", "panels": 4}
    wing = awe.SystemStructure(box_kite("PARTICLE_DYNAMICS", aero=aero, points=order)).wings["kite"]
    assert wing.chords == tuple((f"le_{side}", f"te_{side}") for side in ("left", "mid", "right"))
    assert_allclose(wing.R_b_to_c @ wing.surface_b.le[2], [-0.4, 0, 3.4], atol=1e-14)


def test_only_a_tethered_wing_with_panels_starts_settled(box_kite):
    flying = box_kite(aero={"sections": SECTIONS, "airfoil": "inviscid"})
    assert awe.SystemStructure(box_kite()).start == "placed"
    assert awe.SystemStructure(flying, tethers=[]).start == "placed"
    assert awe.SystemStructure(flying, start="placed").start == "placed"


def test_drift_is_zero_for_rigid_motion_and_shows_a_moved_reference_point(box_kite):
    system = awe.SystemStructure(box_kite("PARTICLE_DYNAMICS"))
    wing = system.wings["kite"]
    placed = np.array([point.pos_w for point in system.points.values()])
    swung = placed.copy()
    swung[list(system.points).index("kcu")] += 0.2 * wing.R_b_to_w[:, 0]
    drift = frame_drift(system, wing, np.array([Rotation.random(rng=1).apply(placed) + 5, swung]))
    assert_allclose(
        drift.turn_b, [[0, 0, 0], [0, -np.arctan(0.2 / np.hypot(0.4, 3.4)), 0]], atol=1e-9
    )
    assert_allclose(drift.shift_b, [[0, 0, 0], [0.2, 0, 0]], atol=1e-9)
    assert_allclose(drift.deformation, 0, atol=1e-6)
