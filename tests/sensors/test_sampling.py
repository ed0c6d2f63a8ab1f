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


@pytest.mark.parametrize("time", [0.5, 1.0])
def test_a_run_resumes_at_the_edge_of_a_gust_and_with_a_new_fault(rig, tmp_path, time):
    fan = {"name": "fan", "coefficients": [0.01, 0], "max_rpm": 1000, "rpm": 500}
    body = {"pos": [0, 0, 9], "hull": {"size": [1, 1, 1], "drag": 1}, "thrusters": [fan]}
    gust = {"name": "gust", "type": "gust", "start": 0.5, "duration": 0.5, "velocity": [0, 9, 0]}
    system = rig({"type": "imu"}, body=body, environment={"gravity": 0}, faults=[gust])
    sim = awe.Simulation(system, integrator="rk4", step=0.01)
    sim.step(time)
    sim.snapshot().save(path := tmp_path / "now.json")
    again = awe.Simulation.resume(path)
    death = {"name": "end", "type": "dead_craft", "body": "ball", "start": 1.2}
    dying = awe.Simulation.resume(awe.load_snapshot(path, {"faults": [death]}))
    for each in (sim, again, dying):
        each.step(1)
    assert again["imu_acceleration"].tolist() == sim["imu_acceleration"].tolist()
    assert (again["rpm"], dying["rpm"]) == (500, 0)


def test_the_last_reading_is_right_when_the_ground_ends_a_long_step():
    kite = awe.load("rigid_kite", {"control.mode": "none", "environment.wind.speed": 0})
    rows = [{"name": "gps", "type": "gps", "body": next(iter(kite.wings)), "rate": 0.04}]
    system = awe.SystemStructure(kite.spec, sensors=rows, start="placed")
    seldom, often = (awe.simulate(system, 100, sample=each) for each in (100, 0.05))
    assert seldom.status == "ground"
    assert seldom.gps_pos_w[-1].values == approx(often.body_pos_w.sel(time=25).values, abs=0.5)


def test_sensors_go_with_an_attached_system_and_with_a_subtree(rig):
    guest = rig(
        {"type": "gps", "name": "mast", "body": None, "pos": [0, 0, 2]},
        {"type": "rc_channels", "name": "rc", "channels": [7, "rc.chan_1"]},
        faults=[{"type": "dead_sensor", "sensor": "rc", "start": 1}],
    )
    both = rig().attach(guest, prefix="b_", pos=[5, 0, 0])
    sim = awe.Simulation(both)
    assert sim.view.sensor("b_mast").pos_w == approx([5, 0, 2])
    assert sim.view.sensor("b_rc").values.tolist() == [7, 7]
    part = both.subtree("b_ball").spec
    assert [row.name for row in (*part.sensors, *part.faults)] == ["b_rc", "b_1"]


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
