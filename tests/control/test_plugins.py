import sys
import time

import numpy as np
import pytest
from pytest import approx

import awe


class Calls(awe.Plugin):
    """Answers each call with `answer(view)`, and keeps what it saw."""

    def __init__(self, rate, answer=lambda view: None):
        self.rate, self.answer, self.seen = rate, answer, []

    def work(self, view):
        self.seen.append((view.time, view.value("tether_force"), view.value("heading", "kite")))
        return self.answer(view)


@pytest.fixture(scope="module")
def kite():
    return awe.load("soft_kite")


def test_each_is_called_at_its_rate_without_changing_the_run(kite):
    fast, slow = Calls(50), Calls(0.3)
    run = awe.simulate(kite, 20, plugins=[fast, slow])
    times, forces, headings = np.array(fast.seen).T
    assert times == approx(np.arange(1000) / 50)
    assert np.array(slow.seen)[:, 0] == approx(np.arange(6) / 0.3)
    assert run.steps < 1.3 * awe.simulate(kite, 20).steps
    sampled = awe.simulate(kite, 20, sample=0.02).isel(time=slice(-1), wing=0, tether=0)
    assert forces == approx(sampled.tether_force.values, rel=0.02)
    assert (headings - sampled.heading.values + 180) % 360 == approx(180, abs=0.5)


def test_command_takes_effect_at_the_time_of_its_call(kite):
    late = Calls(50, lambda view: {"winch.speed": 1} if view.time > 15.01 else None)
    speed = awe.simulate(kite, 15.5, plugins=[late]).reel_speed
    assert speed.sel(time=[15, 15.05, 15.5]).values[:, 0] == approx([0, 0.06, 0.96])


def test_commands_for_the_wind_the_step_and_to_stop(kite):
    def answer(view):
        return {"wind.speed": 11, "step": 0.005, "stop": "seen enough" if view.time >= 1 else None}

    run = awe.simulate(kite, 5, plugins=[Calls(4, answer)])
    assert (run.status, run.time[-1]) == ("stopped", 1)
    assert "seen enough" in run.message
    assert run.steps >= 200
    assert run.wind_speed[-1] / run.wind_speed[0] == approx(11 / 8, rel=1e-2)


def test_view_cannot_change_the_run(kite):
    def meddle(view):
        view["pos_w"][:] = 0
        with pytest.raises(AttributeError):
            view.time = 3

    run = awe.simulate(kite, 1, plugins=[Calls(20, meddle)])
    assert (run.pos_w == awe.simulate(kite, 1).pos_w).all()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda view: 1 / 0, r"ZeroDivisionError.*test_plugins.py:\d+"),
        (lambda view: view["heding"], "Did you mean 'heading'"),
        (lambda view: {"steer": 1}, "Did you mean 'steering'"),
        (lambda view: {"steering": float("nan")}, "finite number"),
        (lambda view: {"step": 0}, "a step of 0"),
        (lambda view: 0.3, "not a dict"),
        (lambda view: sys.exit(0), r"SystemExit.*test_plugins.py:\d+"),
    ],
)
def test_fault_leaves_a_log_with_the_cause(kite, tmp_path, fault, words):
    plugin = Calls(10, lambda view: fault(view) if view.time >= 1 else None)
    with pytest.raises(awe.SolveError, match=f"t = 1 s plugin 'Calls'.*{words}") as error:
        awe.simulate(kite, 5, plugins=[plugin], log=tmp_path / "run.nc")
    log = awe.load_result(tmp_path / "run.nc")
    assert (log.status, log.message, log.time[-1]) == ("failed", str(error.value), 1)


def test_interrupt_leaves_a_log(kite, tmp_path):
    def interrupt(view):
        if view.time >= 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        awe.simulate(kite, 5, plugins=[Calls(10, interrupt)], log=tmp_path / "run.nc")
    log = awe.load_result(tmp_path / "run.nc")
    assert (log.status, log.sizes["time"]) == ("interrupted", 21)


STOPPER = """
import pathlib
pathlib.Path(__file__).with_name("ran").touch()

class Stopper:
    def configure(self, view, at):
        self.at = at

    def work(self, view):
        return {"stop": view.time >= self.at}
"""


def naming(plugin, write):
    write(STOPPER, "stopper.py")
    row = f"{{name: mine, plugin: '{plugin}', rate: 8 Hz, settings: {{at: 0.3}}}}"
    return awe.load(write(f"include: pendulum\nplugins: [{row}]", "model.yaml"))


def test_file_runs_only_when_allowed(write, tmp_path):
    system = naming("stopper.py:Stopper", write)
    with pytest.raises(awe.InputError, match=r"(?s)model.yaml:2.*--allow-plugin-files"):
        awe.simulate(system, 1)
    assert not (tmp_path / "ran").exists()
    assert awe.simulate(system, 1, allow_plugin_files=True).time[-1] == approx(0.375)


def test_file_that_exits_as_it_loads_is_bad_input(write):
    system = naming("script.py:Stopper", write)
    write("raise SystemExit", "script.py")
    with pytest.raises(awe.InputError, match="could not be loaded: SystemExit"):
        awe.simulate(system, 1, allow_plugin_files=True)


def test_entry_point_is_found_by_name_and_a_module_is_not(write, tmp_path, monkeypatch):
    (tmp_path / "stopper-1.dist-info").mkdir()
    write("Name: stopper\nVersion: 1\n", "stopper-1.dist-info/METADATA")
    write("[awe.plugins]\nstop_at = stopper:Stopper\n", "stopper-1.dist-info/entry_points.txt")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(awe.InputError, match="is installed"):
        awe.simulate(naming("stopper:Stopper", write), 1)
    assert not (tmp_path / "ran").exists()
    assert awe.simulate(naming("stop_at", write), 1).time[-1] == approx(0.375)
    del sys.modules["stopper"]


class Integrator(awe.Plugin):
    rate = 7

    def configure(self, view):
        self.total = np.zeros(1)

    def work(self, view):
        self.total = self.total + view["tether_force"]
        return {"wind.speed": 8 + 1e-6 * self.total[0]}


def test_snapshot_holds_plugins_and_the_cycle(tmp_path):
    changes = {"environment.wind.turbulence": {"seed": 2}, "actuators.steering.delay": 0.12}
    sim = awe.Simulation(awe.load("pumping_cycle", changes), plugins=[Integrator()])
    sim.step(30)
    sim.snapshot().save(tmp_path / "snapshot.yaml")
    resumed = awe.Simulation.resume(tmp_path / "snapshot.yaml", plugins=[Integrator()])
    for each in sim, resumed:
        each.step(130)
    assert resumed["pos_w"] == approx(sim["pos_w"], abs=1e-6)
    assert resumed.cycles == [approx(sim.cycles[0])]


def test_pacing_waits_for_the_wall_clock():
    sim = awe.Simulation(awe.load("pendulum"), realtime=2)
    began = time.monotonic()
    sim.step(0.4)
    assert time.monotonic() - began > 0.199
