"""Published wings: TU Delft's code, CFD and the wind tunnel."""

import numpy as np
import pandas as pd
import pytest

import awe

V3_RANS = "v3_measured/CFD_RANS_Re1e6_alpha_sweep_beta_0_Vire2022_CorrectedByPoland2025.csv"
V3_TUNNEL = "v3_measured/WindTunnel_Re5e5_alpha_sweep_beta_0_Poland2025.csv"


@pytest.fixture
def wing(reference_data):
    folder = reference_data / "aero"
    return lambda name, **options: awe.load_wing(folder / name / "aero_geometry.yaml", **options)


@pytest.mark.parametrize(
    "name", ["elliptic", "rectangular", "curved", "belloc", "v3_cad_re5e5", "v3_breukels"]
)
def test_matches_the_peer_with_its_force_directions(reference_data, wing, name):
    rows = pd.read_csv(reference_data / "aero" / name / "reference.csv").query(
        "model == 'VSM' and path_independent == 1 and n_panels == 40 and "
        "distribution == 'uniform' and beta_deg == 0 and 0 <= alpha_deg <= 10"
    )
    polar = awe.polar(wing(name, force_direction="control_point"), rows.alpha_deg)
    assert len(rows) >= 3
    np.testing.assert_allclose(polar.CL, rows.CL, rtol=0, atol=0.015)
    np.testing.assert_allclose(polar.CD, rows.CD, rtol=0, atol=0.002)
    assert polar.area == pytest.approx(rows.projected_area.iloc[0], rel=1e-6)
    assert polar.chord == pytest.approx(rows.ref_chord.iloc[0], rel=1e-3)


@pytest.mark.parametrize(
    "name, data, lowest, limits",
    [
        ("v3_cad_re5e5", V3_RANS, -2, {"CL": 0.02, "CD": 0.003}),
        ("v3_cad_re5e5", V3_TUNNEL, -2, {"CL": 0.055, "CD": 0.017}),
        ("swept", "swept/cfd.csv", 0, {"CL": 0.02}),
    ],
)
def test_matches_measurement_below_stall(reference_data, wing, name, data, lowest, limits):
    rows = pd.read_csv(reference_data / "aero" / data).rename(columns={"alpha_deg": "alpha"})
    rows = rows[rows.alpha.between(lowest, 10.1)]
    polar = awe.polar(wing(name), rows.alpha)
    for column, limit in limits.items():
        assert np.sqrt(np.mean((polar[column].values - rows[column].values) ** 2)) < limit


def test_sideslip_and_rates_have_the_peers_signs_and_sizes(reference_data, wing):
    rows = pd.read_csv(reference_data / "aero/v3_cad_yaw_rate/reference.csv")
    v3 = wing("v3_cad_yaw_rate", force_direction="control_point")
    rows = rows.query("model == 'VSM' and path_independent == 1 and n_panels == 40")
    assert rows.beta_deg.any() and rows.omega_x.any() and rows.omega_z.any()
    for row in rows.itertuples():
        rates = np.degrees([row.omega_x, row.omega_y, row.omega_z])
        polar = awe.polar(v3, row.alpha_deg, row.beta_deg, row.speed, rates=rates)
        for name in ("CFx", "CFy", "CFz", "CMx", "CMz"):
            assert polar[name] == pytest.approx(getattr(row, name), abs=0.02), (name, row)


def test_raked_tip_converges(wing):
    result = awe.panel_convergence(wing("raked_tip"), [20, 35, 40, 50, 80, 150], alpha=[0, 5, 10])
    for values in (result.CL, result.CD):
        assert (values.max("panels", skipna=False) < 1.03 * values.min("panels")).all()


@pytest.mark.parametrize("name", ["v3_cad", "v3_cad_re5e5"])
def test_stalled_v3_is_smooth_and_independent_of_the_sweep(wing, name):
    v3, alpha = wing(name), np.arange(-10, 41)
    polar = awe.polar(v3, alpha, range(0, 21, 5))
    assert (polar.residual <= polar.tolerance).all()
    gamma = polar.circulation.values
    steps = np.diff(gamma) / np.abs(gamma).max(axis=-1, keepdims=True)
    teeth = np.minimum(abs(steps[..., 1:]), abs(steps[..., :-1]))
    assert teeth[steps[..., 1:] * steps[..., :-1] < 0].max() < 0.1
    assert polar.status.sel(alpha=5, beta=0) == "attached"
    assert (polar.status.sel(alpha=slice(22, None)) != "attached").all()

    downwards = awe.polar(v3, alpha[::-1], [20, 0])
    np.testing.assert_array_equal(downwards.CL, polar.CL.sel(alpha=alpha[::-1], beta=[20, 0]))
    assert awe.polar(v3, 23, 15).CL == polar.CL.sel(alpha=23, beta=15)


@pytest.mark.parametrize("spacing", ["uniform", "cosine"])
@pytest.mark.parametrize("name", ["v3_cad", "v3_cad_re5e5", "raked_tip", "belloc"])
def test_loads_are_bounded_round_the_circle(wing, name, spacing):
    polar = awe.polar(wing(name, spacing=spacing), range(-180, 181, 3), [0, 20])
    assert (abs(polar.CL) < 2).all() and (polar.CD > 0).all() and (polar.CD < 2).all()
    np.testing.assert_allclose(polar.CL.sel(alpha=180), polar.CL.sel(alpha=-180), atol=1e-6)
