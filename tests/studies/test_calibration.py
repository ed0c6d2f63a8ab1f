"""scripts/validate_flight.py runs the whole fit."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import awe
from awe.studies.calibration import mean_errors
from awe.studies.replay import measures
from awe.studies.turn_rate import as_flight_log

FLIGHT = runpy.run_path(str(Path(__file__).parents[2] / "scripts/validate_flight.py"))
COLUMNS = ["tether_force", "reel_speed", "apparent_speed", "distance", "elevation", "azimuth"]


@pytest.mark.parametrize("cycle", [5, 54])
def test_logs_give_the_published_figures(reference_data, cycle):
    known = pd.read_csv(reference_data / "flight/cycles.csv", index_col="cycle").loc[cycle]
    log = awe.load_flight_log(reference_data / f"flight/20191008_{cycle:04}.csv", "kitepower")
    columns = ["force_out_N", "apparent_out_mps", "tether_power_cycle_W", "turn3_gain_rad_per_m"]
    assert list(measures(log).values()) == approx(abs(known[columns]).tolist(), rel=5e-3)
    from_heading = awe.fit_turn_rate(log.drop_vars("turn_rate"))
    assert from_heading.gain == approx(-known.turn3_gain_rad_per_m, rel=0.05)


def test_v3_turns_as_it_did_in_flight(reference_data):
    log = awe.load_flight_log(reference_data / "flight/20191008_0026.csv", "kitepower")
    run = awe.simulate(awe.load(reference_data / "kites/v3/figure_eight.yaml"), 60)
    run = run.sel(time=slice(20, None))
    flown, simulated = awe.fit_turn_rate(log), awe.fit_turn_rate(run)
    assert simulated.gain == approx(flown.gain, rel=0.2)
    assert simulated.r_squared > 0.98
    # The wing rolls into its turns: its force leans towards the inside, as its path needs.
    one = as_flight_log(run, "steering")
    radial = one.body_pos_w[:, 0].values
    inside = np.cross(radial, one.body_vel_w[:, 0].values)
    side_force = (one.aero_force_w.values * inside).sum(axis=1) / np.linalg.norm(inside, axis=1)
    assert np.corrcoef(side_force, one.steering)[0, 1] > 0.6


def test_fitted_v3_meets_the_cycles_that_it_was_not_fitted_on(reference_data):
    result = awe.calibrate(
        reference_data / "kites/v3/figure_eight.yaml",
        [reference_data / f"flight/20191008_{cycle:04}.csv" for cycle in (12, 26, 40, 54, 68, 82)],
        columns="kitepower",
        overrides=FLIGHT["AS_FLOWN"] | FLIGHT["FOUND"],
        workers=1,
    )
    assert (abs(mean_errors(result).values) < [0.1, 0.1, 0.2, 0.15]).all()


@pytest.fixture(scope="module")
def own_log(tmp_path_factory):
    """A cycle of the bundled kite, with a draggy control unit, as a table in our own names."""
    changes = {"points.kcu.area": 0.9, "environment.wind.speed": 6, "control.max_length": 270}
    changes |= {"control.reel_out_speed": 1.5, "control.reel_in_force": 600}
    run = awe.simulate(awe.load("pumping_cycle", changes), cycles=1, sample=0.1)
    log = as_flight_log(run, "steering")
    log["depower"] = log.actuator_value.sel(actuator="depower")
    table = log[[*COLUMNS, "heading", "steering", "depower", "phase"]].reset_coords(drop=True)
    path = tmp_path_factory.mktemp("logs") / "flight_01.csv"
    table.to_pandas().to_csv(path)
    path.with_name("map.yaml").write_text(
        "reel_out: {name: phase, value: 0}\nreel_in: {name: phase, value: 2}"
    )
    return path


def test_fit_recovers_a_known_drag(own_log):
    fit, columns = {"points.kcu.area": (0.1, 1.2)}, own_log.with_name("map.yaml")
    result = awe.calibrate("pumping_cycle", [own_log], columns=columns, fit=fit, fit_on=[1])
    before, after = result.error.sel(measure="reel_out_force").values[:, 0]
    assert result.value.item() == approx(0.9, rel=0.15)
    assert (before > 0.2, abs(after) < 0.05) == (True, True)


def test_what_the_logs_cannot_determine_is_not_given_as_fitted(own_log, write, awe_command):
    write("class Idle:\n    rate = 0.1\n    def work(self, view): pass", "idle.py")
    write("include: pumping_cycle\nplugins: [{name: idle, plugin: 'idle.py:Idle'}]")
    status, output, _ = awe_command(
        *("calibrate", "kite.yaml", own_log, "--columns", own_log.with_name("map.yaml")),
        *("--fit", "wind_coherence=0:1", "--allow-plugin-files"),
    )
    assert (status, "wind_coherence is not fitted" in output, "--set" in output) == (0, True, False)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"columns": "kitepower"}, "flight_01.csv:1: no column is 'ground_tether_force'"),
        ({"fit": {"points.kcu.aera": (0, 1)}}, "Did you mean 'area'"),
        ({"fit": {"points.kcu.area": (1, 0)}}, "no range"),
        ({"fit": {"points.kcu.area": (0, 1)}, "fit_on": [2]}, "no log is named '2'"),
        ({"wind": "mast"}, "no mast wind"),
        ({"fit_on": [1]}, "nothing to fit"),
        ({"overrides": {"wind_coherence": 36}}, "Give 0 to 1"),
        ({"fit": {"wind_coherence": (0, 2)}}, "Give 0 to 1"),
    ],
)
def test_bad_input_is_refused_before_any_flight(own_log, settings, words):
    with pytest.raises(awe.InputError, match=words):
        awe.calibrate("pumping_cycle", [own_log], **settings)


def test_milliseconds_are_not_taken_for_seconds(write, tmp_path):
    table = pd.DataFrame(1.0, range(60), [*COLUMNS, "heading", "steering"])
    table = table.assign(time=100 * table.index, reel_speed=[1, -1] * 30)
    table.to_csv(log := tmp_path / "log.csv", index=False)
    with pytest.raises(awe.InputError, match="rows are 100 s apart"):
        awe.load_flight_log(log)
    columns = write("time: {name: time, unit: ms}", "map.yaml")
    assert awe.load_flight_log(log, columns).time[-1] == approx(5.9)
