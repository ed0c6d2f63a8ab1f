import json

import numpy as np
from typer.testing import CliRunner

import awe
from awe.cli.app import app


def command(*words):
    result = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_carousel_whirls_its_wing_into_the_air_and_pays_for_the_drag():
    run = awe.simulate(awe.load("carousel"), 80)
    wing = run.sel(body="glider", wing="glider")
    assert run.status == "ok" and wing.body_pos_w[0, 2] < 2.5
    steady = wing.isel(time=slice(-200, None))
    assert steady.body_pos_w[:, 2].min() > 10 and np.ptp(steady.elevation.values) < 1
    drag_power = -(steady.aero_force_w * steady.body_vel_w).sum("xyz").mean()
    line_share = 1 - float(drag_power / (3 * steady.drive_force.mean()))
    assert 0 < line_share < 0.15


def test_a_run_goes_on_from_the_snapshot_that_the_command_writes(tmp_path):
    whole = command("simulate", "carousel", "--duration", 8)
    command("simulate", "carousel", "--duration", 5, "--snapshot", tmp_path / "five.yaml")
    rest = command("simulate", tmp_path / "five.yaml", "--duration", 3)
    assert rest["duration"] == 3
    assert [rest[key] for key in ("q", "wings")] == [whole[key] for key in ("q", "wings")]


def test_a_urdf_is_drawn_and_goes_through_json_and_back(reference_data, tmp_path):
    source = reference_data / "urdf" / "panda.urdf"
    command("convert", source, "-o", tmp_path / "panda.json")
    command("convert", tmp_path / "panda.json", "-o", tmp_path / "panda.urdf")
    drawn = command("frames", tmp_path / "panda.urdf", "-o", tmp_path / "tree.png")
    assert drawn["coordinate_names"] == awe.load(source).coordinate_names
    assert drawn["ratios"] == 1 and (tmp_path / "tree.png").stat().st_size > 20_000


def test_a_run_that_fails_at_once_has_no_pace():
    result = CliRunner().invoke(app, ["simulate", "carousel", "--integrator", "rk4"])
    assert result.exit_code == 1 and "real time" not in result.output
