"""The method against closed forms, symmetry and an independent calculation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import awe

ANGLE = np.radians(5)


def span_efficiency(polar):
    return polar.CL**2 / (np.pi * polar.span**2 / polar.area * polar.CD)


@pytest.mark.parametrize("spacing", ["uniform", "cosine"])
def test_lifting_line_matches_prandtl(elliptic, spacing):
    polar = awe.polar(elliptic(method="lifting_line", spacing=spacing), 5)
    lift = 2 * np.pi * ANGLE / (1 + 2 / 10)
    assert polar.CL == pytest.approx(lift, rel=0.005)
    assert polar.CD == pytest.approx(lift**2 / (10 * np.pi), rel=0.005)


@pytest.mark.parametrize("panels", [20, 40, 80])
def test_elliptic_wing_has_the_least_induced_drag(elliptic, panels):
    polar = awe.polar(elliptic(panels=panels), [2, 5, 10])
    np.testing.assert_allclose(span_efficiency(polar), 1, atol=0.01)


@given(st.floats(2, 20), st.floats(0.1, 1), st.floats(-60, 70), st.floats(1, 10))
def test_no_planar_wing_beats_the_ellipse(tapered, aspect_ratio, taper, sweep, alpha):
    assert 0.5 < span_efficiency(awe.polar(tapered(aspect_ratio, taper, sweep), alpha)) < 1.01


def test_long_sheared_wing_follows_sweep_theory():
    sections = [{"le": [y, y, 0], "te": [y + 1, y, 0]} for y in (500, -500)]
    polar = awe.polar({"sections": sections, "airfoil": "inviscid"}, 2)
    slope = 2 * np.pi * np.cos(np.pi / 4)
    assert polar.CL / np.radians(2) == pytest.approx(slope, rel=0.02)
    assert polar.circulation[20] / (10 * np.radians(2)) == pytest.approx(slope, rel=0.01)


@pytest.mark.parametrize("sweep", [0, 35, -20])
def test_small_angles_give_weissingers_loading(tapered, sweep):
    wing = tapered(6, 0.5, sweep, panels=24)
    surface = wing.surfaces[0]
    x, y = (surface.control_points[:, None, :2] - surface.quarter_chord[:, :2]).transpose(2, 0, 1)
    r = np.hypot(x, y)
    legs = (1 + x / r) / y
    dx, dy = np.diff(x), np.diff(y)
    bound = (dx * np.diff(x / r) + dy * np.diff(y / r)) / (x[:, :-1] * dy - y[:, :-1] * dx)
    downwash = (bound + legs[:, 1:] - legs[:, :-1]) / (4 * np.pi)
    expected = np.linalg.solve(downwash, np.full(24, 20 * np.radians(0.1)))
    np.testing.assert_allclose(awe.polar(wing, 0.1).circulation, expected, rtol=1e-3)


def test_near_field_and_far_wake_drag_agree_on_an_arch():
    angles = np.linspace(1.2, -1.2, 81)
    rim = np.column_stack([np.zeros(81), 4 * np.sin(angles), 4 * np.cos(angles)])
    arch = {"sections": [{"le": p, "te": p + [0.5, 0, 0]} for p in rim], "airfoil": "inviscid"}
    arch |= {"method": "lifting_line", "spacing": "cosine"}
    alpha = 0.5  # lifting-line theory holds to first order in the tilt of the arch
    near = awe.polar(arch | {"force_direction": "control_point"}, alpha)
    assert near.CD == pytest.approx(float(awe.polar(arch, alpha).CD), rel=0.01)


def test_roll_damping_of_an_elliptic_wing(elliptic):
    polar = awe.polar(elliptic(method="lifting_line"), 0, chord=10, derivatives=True)
    assert polar.dCMx_dp == pytest.approx(-np.pi * 10 / (4 * (10 + 4)), rel=0.01)


def test_pitching_follows_thin_airfoil_theory(tapered):
    polar = awe.polar(tapered(2000), 0, derivatives=True)
    assert polar.dCL_dq == pytest.approx(2 * np.pi, rel=0.01)
    assert polar.dCMy_dq == pytest.approx(-np.pi / 4, rel=0.01)


def test_a_flap_follows_thin_airfoil_theory(tapered):
    wing = tapered(2000, airfoil={"type": "inviscid", "flap_chord": 0.25})
    polar = awe.polar(wing, 0, flap=3)
    assert polar.CL / np.radians(3) == pytest.approx(3.826, rel=0.01)
    assert polar.CMy / np.radians(3) == pytest.approx(-0.6495, rel=0.01)


def test_centre_of_pressure_moves_with_camber(tapered):
    assert awe.polar(tapered(), 5).centre_of_pressure == pytest.approx(0.25)
    cambered = {"polars": [{"alpha": [-10, 10], "cl": [0.5, 0.5], "cd": [0, 0], "cm": [-0.1] * 2}]}
    polar = awe.polar(tapered(airfoil=cambered, method="strip"), 0, about=(3, 1, 2))
    assert polar.centre_of_pressure == pytest.approx(0.45)


@given(st.floats(-10, 35), st.floats(0, 20), st.floats(-20, 20))
def test_mirror_image_flows_give_mirror_image_loads(arched, alpha, beta, rate):
    wing = arched(panels=20)
    left = awe.polar(wing, alpha, beta, rates=(rate, 5, rate / 2))
    right = awe.polar(wing, alpha, -beta, rates=(-rate, 5, -rate / 2))
    for name, sign in {"CL": 1, "CD": 1, "CMy": 1, "CS": -1, "CMx": -1, "CMz": -1}.items():
        assert left[name] == pytest.approx(sign * float(right[name]), abs=1e-7)


@given(st.floats(0.01, 100), st.floats(0.1, 100), st.floats(-50, 50))
def test_size_speed_and_place_change_no_coefficient(arched, size, speed, shift):
    wing = arched(panels=16)
    other = wing.moved([shift] * 3, size * np.eye(3))
    expected, found = awe.polar(wing, 20, 5), awe.polar(other, 20, 5, speed, about=[shift] * 3)
    for name in ("CL", "CD", "CS", "CMx", "CMy", "CMz"):
        assert found[name] == pytest.approx(float(expected[name]), abs=1e-6)


def test_a_wing_cut_in_two_is_the_same_wing(tapered):
    def half(root, tip):
        sections = [{"le": [-0.25, y, 0], "te": [0.75, y, 0]} for y in (root, tip)]
        return awe.load_wing({"sections": sections, "airfoil": "inviscid", "panels": 20})

    whole, halves = awe.polar(tapered(), 4), awe.polar([half(0, 4), half(0, -4)], 4, area=8)
    np.testing.assert_allclose(halves.circulation, whole.circulation, rtol=1e-6)
    assert halves.CD == pytest.approx(float(whole.CD), rel=0.005)


def test_a_tail_far_behind_meets_twice_the_downwash(elliptic, tapered):
    wing = elliptic(method="lifting_line")
    probe = tapered(1, method="lifting_line", panels=1).moved(rotation=0.01 * np.eye(3))
    downstream = 200 * np.array([np.cos(ANGLE), 0, np.sin(ANGLE)]) + [0.75, 0, 0]
    alone, behind = awe.polar(probe, 5), awe.polar(wing + probe.moved(downstream), 5)
    lost = 1 - behind.circulation[-1] / alone.circulation[0]
    assert lost * ANGLE == pytest.approx(2 * float(awe.polar(wing, 5).CL) / (10 * np.pi), rel=0.02)


def test_the_kite_ahead_does_not_feel_the_one_far_behind(arched):
    kite = arched(panels=20)
    pair = awe.polar(kite + kite.moved((300, 0, 300 * np.tan(ANGLE) - 1)), 5)
    alone = awe.polar(kite, 5)
    np.testing.assert_allclose(pair.panel_force[:20], alone.panel_force, rtol=1e-3, atol=1e-2)
    assert pair.panel_force[20:, 2].sum() < 0.8 * alone.panel_force[:, 2].sum()


def test_shear_loads_the_faster_side(tapered):
    polar = awe.polar(tapered(method="strip"), 5, shear=(0, 0.5, 0))
    mean_square = 1 + (0.5 * 4 / 20) ** 2 / 3
    assert polar.CL == pytest.approx(2 * np.pi * ANGLE * mean_square, rel=1e-4)
    assert polar.CMx == pytest.approx(2 * np.pi * ANGLE * np.cos(ANGLE) * 0.8 / 3, rel=1e-3)


def test_turning_about_a_far_pivot_is_a_change_of_inflow(arched):
    wing, rate = arched(), np.degrees(2 / 1e5)
    turning = awe.polar(wing, 0, rates=(0, rate, 0), pivot=(-1e5, 0, 0))
    straight = awe.polar(wing, np.degrees(np.arctan(0.1)), speed=np.hypot(20, 2))
    np.testing.assert_allclose(turning.circulation, straight.circulation, rtol=1e-3)


def test_polars_are_interpolated_in_the_logarithm_of_reynolds_number(tapered):
    polars = [
        {"alpha": [-10, 10], "cl": [0, 0], "cd": [cd, cd], "reynolds": reynolds}
        for cd, reynolds in ((0.03, 1e5), (0.01, 1e7))
    ]
    wing = tapered(airfoil={"polars": polars})
    polar = awe.polar(wing, 0, speed=[0.1, 1.48, 14.8, 148, 1000])
    np.testing.assert_allclose(polar.CD, [0.03, 0.03, 0.02, 0.01, 0.01], rtol=1e-4)
