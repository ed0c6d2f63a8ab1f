import json
import sys

import pandas as pd
import pytest
import xarray as xr
from matplotlib.image import imread

import awe
from awe.cli.app import main

WING = """\
aero:
  name: $x^{ [bold]
  sections: [{le: [0, 3, 0], te: [1, 3, 0]}, {le: [0, -3, 0], te: [1, -3, 0]}]
  airfoil: {type: breukels_regression, t: 0.1, kappa: 0.08}
""".replace("$x^{ [bold]", "'$x^{ [bold]$'")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wing.yaml").write_text(WING)

    def run_polar(arguments):
        monkeypatch.setattr(sys, "argv", ["awe", "polar", "wing.yaml", *arguments.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run_polar


def test_the_table_has_a_row_for_each_point(run):
    assert run("--alpha=-2:4:2 --beta=0,5 --panels 12 --rates=0,0,10 -o p.csv")[0] == 0
    table = pd.read_csv("p.csv")
    assert list(table)[:9] == ["alpha", "beta", "CL", "CD", "CS", "CMx", "CMy", "CMz", "status"]
    assert table.alpha.tolist() == [-2, 0, 2, 4] * 2
    expected = awe.polar(awe.load_wing("wing.yaml", 12), 4, 5, rates=(0, 0, 10))
    assert table.CMx.iloc[-1] == pytest.approx(float(expected.CMx))


def test_json_is_all_that_is_printed(run):
    status, out, _ = run("--alpha 5 --derivatives --convergence --json -o p.nc")
    data = json.loads(out)
    assert status == 0 and data["status"] == ["attached"] and data["dCL_dalpha"][0] > 0
    assert data["convergence"]["panels"] == [40, 80, 160]
    assert xr.load_dataset("p.nc").CL == data["CL"][0]


def test_the_terminal_shows_the_cause_of_each_status(run):
    status, out, _ = run("--alpha 5,20,90 --derivatives --convergence")
    assert status == 0 and "1 stalled. At alpha 20°" in out and "'$x^{ [bold]$'" in out


def test_a_saved_polar_can_be_drawn_later(run, monkeypatch):
    assert run("--alpha=0:30:10 -o p.nc")[0] == 0
    monkeypatch.setattr(sys, "argv", ["awe", "plot", "p.nc"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert imread("p.png").std() > 0.05


def test_figures(run, tmp_path):
    (tmp_path / "$tunnel^$.csv").write_text("alpha;CL;CD;CS\n0;0,1;0,04;\n10;1,0;0,1;\n")
    figures = "-o a.png --measured $tunnel^$.csv --plot-loading b.png --plot-panels c.png"
    assert run(f"--alpha=0:30:10 --beta=0,5 {figures}")[0] == 0
    assert all(imread(f"{name}.png").std() > 0.05 for name in "abc")


@pytest.mark.parametrize(
    "arguments",
    ["--alpha=5:0:1", "--speed 0", "--panels 0", "--rates=1,2", "-o p.xls", "--measured wing.yaml"],
)
def test_bad_input_exits_with_2(run, arguments):
    status, out, error = run(arguments)
    assert (status, out) == (2, "") and "\n  " in error


def test_stored_polar_holds_its_input(run, tmp_path):
    assert run("--alpha=0,5 --panels 12 -o polar.nc")[0] == 0
    stored = awe.load_result(tmp_path / "polar.nc")
    (tmp_path / "again.yaml").write_text(stored.attrs["input"])
    panels = json.loads(stored.attrs["options"])["panels"]
    again = awe.polar(awe.load_wing(tmp_path / "again.yaml", panels), alpha=[0, 5])
    assert again.CL.values.ravel() == pytest.approx(stored.CL.values.ravel())
