"""A simulation that the caller steps."""

import math
from collections.abc import Mapping
from time import perf_counter
from typing import TYPE_CHECKING, Any, Protocol

from awe.analysis.channels import Channels
from awe.analysis.recorder import Recorder
from awe.analysis.settle import settle
from awe.control.autopilot import Autopilot
from awe.control.inputs import Inputs
from awe.control.schedule import Schedule
from awe.core.arrays import Floats
from awe.core.errors import InputError, Problem, SolveError, Source, suggest
from awe.core.version import VERSION
from awe.engine.model import State
from awe.io.commands import Series
from awe.io.results import RESULT_FORMAT
from awe.solvers.choice import check_integrator, make_stepper
from awe.structure.lower import lower
from awe.structure.system import SystemStructure

if TYPE_CHECKING:
    import xarray as xr

DEFAULT_RTOL = 1e-3
_RTOL_RANGE = (1e-10, 0.1)
_SAME_TIME = 1e-9


class Agent(Protocol):
    """Whatever sends commands at times of its own."""

    next_time: float

    def act(self, time: float) -> None: ...


class Simulation:
    """A system in motion.

        sim = awe.Simulation(system)
        sim.step(0.05, {"steering": 0.1})
        sim["tether_force"]   # any result variable, now
        sim.result()          # the start and every step since, as a Dataset

    `status` is "ok" until the run ends: "ground", "reeled_in" or "failed", with a `message`.
    """

    def __init__(
        self,
        system: SystemStructure,
        *,
        rtol: float = DEFAULT_RTOL,
        integrator: str = "auto",
        start: State | None = None,
    ) -> None:
        if not _RTOL_RANGE[0] <= rtol <= _RTOL_RANGE[1]:
            remedy = "Give a number from {:g} to {:g}.".format(*_RTOL_RANGE)
            raise InputError(Problem(Source(path="rtol"), f"{rtol!r} is out of range", remedy))
        self.system, self.rtol, self.integrator = system, rtol, check_integrator(integrator)
        self.time, self.status, self.message = 0.0, "ok", ""
        lowering = lower(system)
        model, placed = lowering.builder.build()
        if start is None:
            start = settle(system, placed) if system.start == "settled" else placed
        start = start.at_time_zero()
        self.stepper = make_stepper(self.integrator, model, start, rtol)
        self.machine = self.stepper.machine
        self.inputs = Inputs(lowering, self.machine)
        self._agents: list[Agent] = []
        if system.control and system.control.mode != "none":
            self._agents.append(Autopilot(system, self.machine, start, self.inputs))
        self.recorder = Recorder(Channels(lowering, self.machine), self.machine.memory)
        self.recorder.record(self.time)
        self._busy = 0.0

    def step(self, dt: float, commands: Mapping[str, float | None] | None = None) -> None:
        """Advance by `dt` seconds, and record a sample.

        A command holds until the next one, and takes its input from the autopilot. None gives
        the input back.
        """
        require_positive(dt, "dt")
        for name, value in (commands or {}).items():
            number = self.inputs.check(name, 0 if value is None else value)
            self._take(name, manual=value is not None)
            if value is not None:
                self.inputs.command(name, number, self.time)
        self.step_to(self.time + dt)

    def follow(self, name: str, series: Series) -> None:
        """Lead an input along straight lines through values at times."""
        for value in series.values:
            self.inputs.check(name, value, series.source)
        self._take(name, manual=True)
        self._agents.append(Schedule(self.inputs, name, series))

    def step_to(self, end: float) -> None:
        """Advance to the time `end`, or to an event before it, and record a sample."""
        if self.status != "ok":
            raise SolveError(f"The run has ended. {self.message}", self.result())
        began = perf_counter()
        try:
            while self.status == "ok" and self.time < end:
                self._advance(end)
        except SolveError as error:
            self.status, self.message = "failed", str(error)
            raise SolveError(self.message, self.result()) from None
        self.recorder.record(self.time)
        self._busy += perf_counter() - began

    def __getitem__(self, name: str) -> Floats:
        if name not in self.recorder.names:
            raise KeyError(f"no variable is named {name!r}. {suggest(name, self.recorder.names)}")
        return self.recorder.present(name)

    @property
    def state(self) -> State:
        """Give it as `start` to a new Simulation of this system, whose time begins at zero."""
        return self.machine.state(self.time)

    @property
    def real_time_factor(self) -> float:
        """Simulated time over the time spent stepping, controlling and recording."""
        return self.time / self._busy if self._busy else math.nan

    def result(self) -> "xr.Dataset":
        attributes: dict[str, Any] = {
            "format_version": RESULT_FORMAT,
            "awe_version": VERSION,
            "status": self.status,
            "message": self.message,
            "integrator": self.integrator,
            "rtol": self.rtol,
            "steps": self.stepper.control["steps"].item(),
            "real_time_factor": self.real_time_factor,
            "input": self.system.to_yaml(),
        }
        return self.recorder.dataset(attributes)

    def _take(self, name: str, manual: bool) -> None:
        (self.inputs.manual.add if manual else self.inputs.manual.discard)(name)
        self._agents = [a for a in self._agents if not (isinstance(a, Schedule) and a.name == name)]

    def _advance(self, end: float) -> None:
        """As far as the next agent's time."""
        stop = end
        for agent in self._agents:
            if agent.next_time <= self.time + _SAME_TIME:
                agent.act(self.time)
            if agent.next_time < stop - _SAME_TIME:
                stop = agent.next_time
        if self.inputs.jumped:
            self.inputs.jumped = False
            self.stepper.restart()
        floor = self.stepper.advance(stop)
        self.time = self.stepper.time
        if floor:
            self.status, self.message = floor.status, f"At t = {self.time:.2f} s {floor.message}."


def require_positive(seconds: float, name: str) -> None:
    if not 0 < seconds < math.inf:
        found = f"{seconds!r} is not a positive time"
        raise InputError(Problem(Source(path=name), found, "Give it in seconds, above zero."))
