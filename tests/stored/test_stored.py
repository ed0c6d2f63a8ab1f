"""Files that earlier versions stored, in a folder for each version of the formats.

They are never written again: if one no longer opens, add a migration.
"""

import shutil
from pathlib import Path

import pytest
from pytest import approx

import awe
from awe.io.load import load_text

FIRST = Path(__file__).parent / "1"


def test_a_system_keeps_its_meaning():
    system = awe.load(FIRST / "system.yaml")
    assert (len(system.points), len(system.segments)) == (22, 42)
    assert system.mass == approx(24.5933198)
    wing = awe.load_wing(FIRST / "system.yaml", panels=8)
    assert awe.polar(wing, alpha=5).CL.item() == approx(0.4828, rel=0.01)
    assert awe.simulate(system, 5).tether_force[-1].item() == approx(1157, rel=0.02)


def test_a_snapshot_goes_on():
    simulation = awe.Simulation.resume(FIRST / "snapshot.yaml")
    assert simulation.time == 5 and simulation["tether_force"] == approx(1157, rel=0.01)
    simulation.step(5)
    assert simulation["tether_force"] == approx(790, rel=0.02)
    assert simulation.missions["drone"]["log"][0]["event"] == "took off"
    assert simulation.view.value("body_pos_w", "drone", "z") == approx(19.46, abs=0.1)


@pytest.mark.parametrize(
    ("name", "variable", "last"),
    [
        ("run", "tether_force", 1157.2142088414487),
        ("polar", "CL", 0.48279995879702203),
        ("trim", "tether_force", 10.010816759980662),
        ("study", "mass", 2.02274513081199),
        ("power_curve", "power", 8052.972739783036),
    ],
)
def test_a_result_opens_with_its_input(name, variable, last):
    result = awe.load_result(FIRST / f"{name}.nc")
    assert result[variable].values.ravel()[-1] == last
    assert load_text(result.attrs["input"], name).mass > 1


def test_a_study_goes_on_with_its_stored_cases(tmp_path):
    shutil.copy(FIRST / "study.cases", tmp_path)
    masses = {"points.bob.extra_mass": [1, 2]}
    study = awe.sweep("pendulum", masses, "check", output=tmp_path / "study.nc")
    assert study.mass.values == approx(awe.load_result(FIRST / "study.nc").mass.values)


def test_a_column_map_reads_its_log(write):
    header = "t,pull,v,phase,apparent_speed,distance,elevation,azimuth,heading,steering\n"
    rows = [
        f"{t},1.5,{-2 if t < 30 else 3},{'out' * (t < 30)},20,200,30,0,0,0\n" for t in range(60)
    ]
    log = awe.load_flight_log(write(header + "".join(rows), "log.csv"), FIRST / "columns.yaml")
    assert (log.tether_force[0], log.reel_speed[0], log.reel_out.sum()) == (1500, 2, 30)
