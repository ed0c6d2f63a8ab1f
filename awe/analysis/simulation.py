"""A simulation that the caller steps."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from time import thread_time
from typing import TYPE_CHECKING, Any, Literal

from awe.analysis.channels import Channels
from awe.analysis.dynamics import with_closed_loops
from awe.analysis.frame_tree import FrameTree
from awe.analysis.integrator import chosen_settings
from awe.analysis.plugin_host import PluginHost
from awe.analysis.recorder import Forgetful, Logger, Recorder
from awe.analysis.settle import settle
from awe.analysis.snapshot import Snapshot, load_snapshot
from awe.analysis.view import Moment, View
from awe.control.agent import SAME_TIME, Agent, RunEnded
from awe.control.autopilot import autopilots_of
from awe.control.faults import CraftFaults
from awe.control.inputs import Inputs
from awe.control.pacing import Pacer
from awe.control.plugins import mount
from awe.core.arrays import Floats
from awe.core.errors import InputError, Problem, SolveError, Source
from awe.core.version import VERSION
from awe.engine.model import State
from awe.io.commands import Series
from awe.io.results import RESULT_FORMAT
from awe.solvers.choice import make_stepper
from awe.structure.farm import kites_of
from awe.structure.lower import lower
from awe.structure.system import SystemStructure

if TYPE_CHECKING:
    import xarray as xr

    from awe.analysis.cycles import CycleLog

Log = str | Path | Literal[False] | None


class Simulation:
    """A system in motion.

        sim = awe.Simulation(system)
        sim.step(0.05, {"steering": 0.1})
        sim["tether_force"]   # any result variable, now
        sim.result()          # the start and every step since, as a Dataset

    `rtol`, `integrator` and the `step` of rk4 and verlet are otherwise as the system has them.
    `start` is a snapshot to go on from, or the `state` of another Simulation.
    `plugins` run beside those that the system names. `realtime` holds the run back to that many
    simulated seconds a second. `log` names a file that the samples stream to, in place of memory,
    and `result()` completes; False keeps only the last sample.

    `status` is "ok" until the run ends: "ground", "reeled_in", "stuck", "stopped", "aborted",
    "interrupted" or "failed", with a `message`.
    """

    def __init__(
        self,
        system: SystemStructure,
        *,
        rtol: float | None = None,
        integrator: str | None = None,
        step: float | None = None,
        start: State | Snapshot | None = None,
        plugins: Iterable[Any] = (),
        allow_plugin_files: bool = False,
        realtime: float | None = None,
        log: Log = None,
    ) -> None:
        self._pacer = Pacer(realtime) if realtime else None
        snapshot, start = (start, None) if isinstance(start, Snapshot) else (None, start)
        own = (snapshot or system).spec.integrator
        self.settings = settings = chosen_settings(own, integrator, rtol, step)
        system = system if snapshot else with_closed_loops(system)
        self.system, self.rtol, self.integrator = system, settings.rtol, settings.method
        self.status, self.message, self._busy = "ok", "", 0.0
        mounted = mount(system.spec.plugins, plugins, allow_plugin_files)
        self._lowering = lowering = lower(system)
        model, placed = lowering.builder.build()
        if start is None and system.start == "trimmed":
            from awe.analysis.trim import trim

            start = trim(system)
        elif start is None:
            start = settle(system, placed) if system.start == "settled" else placed
        start = start.at_time_zero()
        self.stepper = make_stepper(self.integrator, model, start, self.rtol, settings.step)
        self.machine = machine = self.stepper.machine
        self.inputs = inputs = Inputs(lowering, machine)
        channels = Channels(lowering, machine)
        self._clearance = None
        if len(system.wings) > 1 and len(kites_of(system)) > 1:
            from awe.analysis.clearance import PAIRS, Clearance

            self._clearance = Clearance(lowering, machine)
            channels.add(self._clearance.channel, pair=list(PAIRS))
        self.autopilots = autopilots_of(system, machine, start, inputs)
        self.autopilot = self.autopilots[0] if self.autopilots else None
        self._cycles: CycleLog | None = None
        if self.autopilot and self.autopilot.cycle:
            from awe.analysis import cycles

            self._cycles = cycles.CycleLog(self.autopilot.cycle, lowering, machine, channels)
        self._moment, self._sensors, self._plugins = Moment(machine.memory), None, mounted
        if system.spec.sensors:
            from awe.analysis.sensing import Sensors

            sensed = lowering, self.stepper, channels, self._moment
            self._sensors = Sensors(*sensed, allow_plugin_files)
        # In the order in which they act: each may command those after it.
        agents = {
            "schedules": inputs.schedules,
            "faults": CraftFaults(system.spec.faults, inputs) if system.craft else None,
            "autopilot": self.autopilot,
            **{f"autopilot {k}": pilot for k, pilot in enumerate(self.autopilots[1:], 2)},
            **{f"station {name}": station for name, station in inputs.stations.items()},
            "inputs": inputs,
            "craft": inputs.fleet,
            "weather": inputs.weather,
            "cycles": self._cycles,
            "clearance": self._clearance,
            "sensors": self._sensors,
        }
        self._agents: dict[str, Agent] = {name: agent for name, agent in agents.items() if agent}
        self.view = View(system, channels, inputs.names, self._cycles, self._moment, self._sensors)
        self._host = self._missions = None
        if any(hasattr(row.plugin, "board") for row in mounted):
            from awe.analysis.missions import Missions

            self._missions = Missions(mounted, self.view)
        if mounted:
            paced = bool(realtime)
            self._host = PluginHost(mounted, self.stepper, inputs, self.view, self._moment, paced)
        if snapshot:
            snapshot.restore(self)
        self._began = self.time
        recorded = channels, machine.memory, self._cycles
        self.recorder = (
            Logger(*recorded, Path(log), self._attributes)
            if log
            else (Recorder if log is None else Forgetful)(*recorded)
        )
        self.recorder.record(self.time)

    @classmethod
    def resume(cls, snapshot: Snapshot | str | Path, **settings: Any) -> "Simulation":
        """Go on from a snapshot or its file, at its time, as the run itself would have."""
        snapshot = snapshot if isinstance(snapshot, Snapshot) else load_snapshot(snapshot)
        return cls(snapshot.system, start=snapshot, **settings)

    def snapshot(self) -> Snapshot:
        """The system and all that its run depends on, now."""
        return Snapshot.of(self)

    @cached_property
    def frames(self) -> FrameTree:
        """`sim.frames.motion("tool", seen_from="base")`, at the present time."""
        return FrameTree(self._lowering, self.machine)

    def step(self, dt: float, commands: Mapping[str, float | None] | None = None) -> None:
        """Advance by `dt` seconds, and record a sample.

        A command holds until the next one, and takes its input from the autopilot. None gives
        the input back.
        """
        require_positive(dt, "dt")
        for name, value in (commands or {}).items():
            self.inputs.give(name, value, self.time)
        self.step_to(self.time + dt)

    def follow(self, name: str, series: Series) -> None:
        """Lead an input along straight lines through values at times."""
        self.inputs.follow(name, series)

    def step_to(self, end: float) -> None:
        """Advance to the time `end`, or to an event before it, and record a sample."""
        if self.status != "ok":
            raise SolveError(f"The run has ended. {self.message}", self.result())
        began, start = thread_time(), self.time
        try:
            while self.time < end:
                self._advance(end)
            if self._sensors:
                self._sensors.read_all()
        except RunEnded as ending:
            self._moment.time = self.stepper.time
            self.end(ending.status, f"At t = {self.time:.2f} s {ending.cause.rstrip('.')}.")
        except SolveError as error:
            self.end("failed", str(error))
            raise SolveError(self.message, self.result()) from error.__cause__
        if self.time > start:
            self.recorder.record(self.time)
        self._busy += thread_time() - began

    def end(self, status: str, message: str) -> None:
        self.status, self.message = status, message

    def __getitem__(self, name: str) -> Floats:
        return self.view[name]

    @property
    def time(self) -> float:
        return self._moment.time

    @property
    def elapsed(self) -> float:
        """The time since its start, which is not zero for a run that was resumed."""
        return self.time - self._began

    @property
    def cycles(self) -> list[dict[str, float]]:
        """The figures of each pumping cycle that is complete."""
        return self._cycles.rows if self._cycles else []

    @property
    def closest_approach(self) -> dict[str, dict[str, Any]]:
        """In a farm so far: by pair, its `distance`, its `time` and what it was `between`."""
        return self._clearance.closest if self._clearance else {}

    @property
    def missions(self) -> dict[str, dict[str, Any]]:
        """How far each craft with a pilot has come."""
        return self._missions.report() if self._missions else {}

    @property
    def state(self) -> State:
        """Give it as `start` to a new Simulation of this system, whose time begins at zero."""
        return self.machine.state(self.time)

    @property
    def real_time_factor(self) -> float:
        """Simulated time over the CPU time spent stepping, controlling and recording."""
        return self.elapsed / self._busy if self._busy else math.nan

    def result(self) -> "xr.Dataset":
        return self.recorder.dataset(self._attributes())

    def save_agents(self) -> dict[str, Any]:
        """The state of the autopilot, the stations, the wind and the plugins, as plain data."""
        saved = {name: [agent.next_time, agent.save()] for name, agent in self._agents.items()}
        return saved | {"plugins": self._host.save() if self._host else None}

    def restore_agents(self, saved: dict[str, Any], time: float) -> None:
        self._moment.time = time
        for name, agent in self._agents.items():
            next_time, state = saved[name]
            agent.restore(state, time)
            agent.next_time = next_time
        if self._host:
            self._host.restore(saved["plugins"], time)

    @cached_property
    def _input(self) -> str:
        return self.system.to_yaml()

    def _attributes(self) -> dict[str, Any]:
        return {
            "format_version": RESULT_FORMAT,
            "awe_version": VERSION,
            "status": self.status,
            "message": self.message,
            "integrator": self.integrator,
            "rtol": self.rtol,
            "steps": self.stepper.control["steps"].item(),
            "real_time_factor": self.real_time_factor,
            "input": self._input,
            **{f"closest_{pair}": at["distance"] for pair, at in self.closest_approach.items()},
            **({"missions": json.dumps(self.missions)} if self._missions else {}),
        }

    def _advance(self, end: float) -> None:
        """As far as the next agent's time."""
        time, stop = self.time, end
        if self._pacer:
            self._pacer.wait_for(time)
        if self._host:
            self._host.call_due(time)
        if self._missions:
            self._missions.end_if_over()
        for agent in self._agents.values():
            if agent.next_time <= time + SAME_TIME:
                agent.act(time)
            if agent.next_time < stop - SAME_TIME:
                stop = agent.next_time
        if self.inputs.jumped:
            self.inputs.jumped = False
            self.stepper.restart()
        if self._sensors:
            next_call = min((plugin.next_time for plugin in self._plugins), default=stop)
            stop = self._sensors.begin(time, stop, next_call)
        floor = (self._host or self.stepper).advance(stop)
        self._moment.time = self.stepper.time
        if self._sensors:
            self._sensors.sample(self.time)
        if floor:
            raise RunEnded(floor.status, floor.message)
        if self._pacer:
            self._pacer.wait_for(self.time)


def require_positive(seconds: float, name: str) -> None:
    if not 0 < seconds < math.inf:
        found = f"{seconds!r} is not a positive time"
        raise InputError(Problem(Source(path=name), found, "Give it in seconds, above zero."))
