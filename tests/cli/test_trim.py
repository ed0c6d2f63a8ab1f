import json

import pandas as pd
import pytest
from pytest import approx
from typer.testing import CliRunner

import awe
from awe.cli.app import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line, status=0):
        done = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert done.exit_code == status
        return json.loads(done.stdout) if "--json" in line else done.stdout

    return command


def test_trim_prints_and_stores_its_results(run):
    point = run("trim soft_kite --derivative depower -o trim.nc --json")
    assert point["residual"] < 1e-3
    assert point["tether_force"]["main"] == point["tension"]["main_seg_1"]
    assert point["pos_w"]["ground"] == [0, 0, 0]
    assert point["wings"]["kite"].keys() >= {"elevation", "azimuth", "alpha", "aero_force_w"}
    assert point["derivatives"]["depower"]["alpha"]["kite"] < 0
    stored = run("loads trim.nc -o loads.png --json")["segments"]
    assert stored["main_seg_1"]["tension"] == approx(point["tether_force"]["main"])
    assert awe.load_result("trim.nc").alpha.item() == approx(point["wings"]["kite"]["alpha"])


def test_failed_trims_of_a_branch_have_no_numbers(run):
    run("trim soft_kite --vary environment.wind.speed=7,2 -o branch.csv", status=1)
    table = pd.read_csv("branch.csv")
    assert list(table["status"]) == ["attached", "failed"]
    assert list(table["tether_force"].isna()) == [False, True]


def test_modes_lists_and_draws(run, tmp_path):
    modes = run("modes pendulum -o modes.png --json")
    assert modes["eigenvalues"][0] == approx([0, 0.992], abs=1e-3)
    assert "Turn-rate gain" in run("modes rigid_kite --turning -o kite.png")
    run("trim rigid_kite --vary depower=0:0.1:0.05 -o branch.png")
    assert len(list(tmp_path.glob("*.png"))) == 3


def test_saved_trims_are_drawn_and_a_branch_has_no_line_loads(run, tmp_path):
    run("trim rigid_kite -o one.nc")
    run("trim rigid_kite --vary elevation=30,40 -o many.nc")
    assert awe.load_result("many.nc").elevation.values.ravel() == approx([30, 40])
    run("plot one.nc")
    run("plot many.nc")
    assert len(list(tmp_path.glob("*.png"))) == 2
    with pytest.raises(awe.InputError, match="not a run or a single trim"):
        run("loads many.nc")
    with pytest.raises(awe.InputError, match="no derivatives"):
        run("trim rigid_kite --vary depower=0,0.1 --derivative depower")


def test_mechanism_without_lines_has_tables(run, tmp_path):
    (tmp_path / "arm.urdf").write_text(
        """<robot name="arm"><link name="base"/>
        <link name="rod"><inertial><origin xyz="1 0 -1"/><mass value="1"/>
        <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
        <joint name="pin" type="continuous"><parent link="base"/><child link="rod"/>
        <axis xyz="0 1 0"/></joint></robot>"""
    )
    run("trim arm.urdf --derivative environment.gravity -o arm.csv")
    assert pd.read_csv("arm.csv")["q"].item() == approx(0.785398)
    run("trim arm.urdf --vary environment.gravity=5,9 -o arm.png")
    with pytest.raises(awe.InputError, match="no lines"):
        run("trim arm.urdf -o arm.png")


def test_trim_says_what_holds_a_craft(run, tmp_path):
    crate = "{name: crate, mass: 2, inertia: [1, 1, 1], pos: [0, 0, 0.5], hull: {size: [1, 1, 1]}}"
    (tmp_path / "crate.yaml").write_text(f"bodies: [{crate}]")
    assert "lying on the ground with 19.62 N" in run("trim crate.yaml")
