import numpy as np
import pytest
from pytest import approx

import awe

TUMBLING = {"omega_b": [2, 0.5, 3], "vel_w": [1, 2, 3]}
ARM = {"pos": [0.3, 0.1, 0]}


@pytest.mark.parametrize(
    ("rate", "sample", "most_error"), [(3, 0.05, 1e-4), (30, 0.7, 1e-4), (250, 0.05, 2e-3)]
)
def test_a_reading_is_the_truth_at_its_last_tick(rig, rate, sample, most_error):
    system = rig({"type": "accelerometer", "rate": rate, **ARM}, body=TUMBLING)
    run = awe.simulate(system, 2.1, sample=sample, rtol=1e-8).squeeze()
    ticks = np.floor(run.time.values * rate + 1e-6).astype(int)
    assert run.accelerometer_time.values == approx(ticks / rate)
    exact = awe.simulate(system, 2.1, sample=1 / rate, rtol=1e-8).squeeze()
    expected = exact.accelerometer_acceleration.values[ticks]
    assert run.accelerometer_acceleration.values == approx(expected, abs=most_error)


def test_fast_sensors_cost_no_steps_and_change_nothing(rig):
    rows = [{"type": kind, "rate": 2000} for kind in ("accelerometer", "imu", "gps")]
    bare, sensed = (awe.simulate(rig(*some, body=TUMBLING), 1) for some in ([], rows))
    assert sensed.steps == bare.steps < 100
    assert sensed.R_b_to_w.equals(bare.R_b_to_w)


@pytest.mark.parametrize("commands", [False, True])
def test_a_plugin_reads_samples_between_steps(rig, commands):
    class Reader:
        rate, seen = 130, []

        def work(self, view):
            gps = view.sensor("gps")
            assert view.value("gps_pos_w", "gps", "z") == gps.pos_w[2]
            view["gps_pos_w"][:] = gps.velocity[:] = 0
            self.seen.append((view.time, gps.time, view.sensor("gps").pos_w[2]))
            return {"wind.speed": int(view.time / 1.2)} if commands else None

    system = rig({"type": "gps", "rate": 47}, environment={"air_density": 0})
    awe.simulate(system, 3, sample=1, plugins=[Reader()])
    time, tick, height = np.transpose(Reader.seen)
    assert tick == approx(np.floor(time * 47 + 1e-6) / 47)
    assert height == approx(-9.81 / 2 * tick**2, abs=1e-9)


def test_a_snapshot_holds_the_samples_and_the_faults(rig, tmp_path):
    noisy = {"rate": 1.7, "noise": 0.1, "bias_walk": 1, **ARM}
    fan = {"name": "fan", "coefficients": [0.01, 0], "max_rpm": 1000, "rpm": 500}
    system = rig(
        {"type": "imu", **noisy},
        {"type": "gps", **noisy},
        {"type": "rc_channels", "channels": [1, "ball.fan"], "rate": 1.7},
        body=TUMBLING | {"thrusters": [fan]},
        faults=[
            {"type": "dead_craft", "body": "ball", "start": 0.7, "duration": 0.8},
            {"type": "gust", "start": 0.5, "duration": 1, "velocity": [1, 0, 0]},
        ],
    )
    sim = awe.Simulation(system)
    sim.step(1)
    sim.snapshot().save(tmp_path / "now.yaml")
    again = awe.Simulation.resume(tmp_path / "now.yaml")
    for _ in range(10):
        for name in sim.result().data_vars:
            assert again[name] == approx(sim[name], abs=1e-9), name
        for each in (sim, again):
            each.step(0.1, {"ball.fan": 300})


def test_readings_stream_to_a_log(rig, tmp_path):
    system = rig({"type": "motion_capture", "noise": 1}, {"type": "rc_channels", "channels": [1]})
    sim = awe.Simulation(system, log=tmp_path / "run.nc")
    for _ in range(3):
        sim.step(0.05)
        sim.result().close()
    logged, kept = awe.load_result(tmp_path / "run.nc"), awe.simulate(system, 0.15)
    assert logged.motion_capture_attitude.values == approx(kept.motion_capture_attitude.values)
    assert logged.motion_capture_pos_w.units == "m"


def test_a_kind_of_ones_own_that_fails_later_keeps_the_run(rig):
    @awe.sensor({"value": "1"})
    def fragile(probe, error):
        return {"value": [1 / (float(probe.time[0]) < 0.12)]}

    with pytest.raises(awe.SolveError, match="'fragile' failed: ZeroDivision") as caught:
        awe.simulate(rig({"type": "fragile"}), 1)
    assert caught.value.partial.fragile_value.values.ravel().tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"type": "giroscope"}, "Did you mean 'gyroscope'"),
        ({"type": "gps", "noise": [1, 2, 3]}, "1 or 2 or 6"),
        ({"type": "gps", "noise": -1}, "out of range"),
        ({"type": "gps", "rate": 0}, "out of range"),
        ({"type": "gps", "body": "bal"}, "Did you mean 'ball'"),
        ({"type": "gps", "noise_covariance": np.eye(3)}, "there are 3 rows"),
        ({"type": "line_angle", "noise_covariance": [[1, 2], [2, 1]]}, "no covariance"),
        ({"type": "line_angle", "noise_covariance": [[0, 1], [1, 0]]}, "no covariance"),
        ({"type": "load_cell"}, "nothing to measure"),
        ({"type": "gps", "channels": [1]}, "has no 'channels'"),
        ({"type": "rc_channels", "channels": ["stick"]}, "no input 'stick'"),
        ({"type": "magnetometer"}, "flat Earth"),
        ({"type": "gyroscope", "body": None, "point": "bob"}, "has no axes"),
        ({"type": "gyroscope", "parameters": {"scale": 2}}, "like its default"),
        ({"type": "gyroscope", "parameters": {"scal": 2}}, "Did you mean 'scale'"),
        ({"type": "mine.py:mine"}, "would run the code"),
    ],
)
def test_bad_sensors_are_refused(rig, row, message):
    with pytest.raises(awe.InputError, match=message):
        awe.Simulation(rig(row, points=[{"name": "bob", "pos_cad": [0, 0, 1], "extra_mass": 1}]))


@pytest.mark.parametrize("page", ["docs/sensors.md", "docs/planet.md"])
def test_examples_run(page, run_examples):
    run_examples(page)
