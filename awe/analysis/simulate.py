"""Simulate a system for a given time."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from awe.analysis.simulation import DEFAULT_RTOL, Simulation, require_positive
from awe.core.errors import InputError, Problem, Source
from awe.engine.model import State
from awe.io.commands import Series, read_commands
from awe.structure.system import SystemStructure

if TYPE_CHECKING:
    import xarray as xr

DEFAULT_SAMPLE = 0.05
MAX_RECORDED_NUMBERS = 500_000_000

Commands = Mapping[str, Any] | str | Path | None


def simulate(
    system: SystemStructure,
    duration: float,
    *,
    sample: float = DEFAULT_SAMPLE,
    rtol: float = DEFAULT_RTOL,
    integrator: str = "auto",
    commands: Commands = None,
    start: State | None = None,
) -> "xr.Dataset":
    """Run `system` for `duration` seconds, with a sample every `sample` seconds and at both ends.

    `commands` gives each input one value, or `(times, values)`; or it names a CSV table of them.
    `start` is the `state` of an earlier Simulation of this system.
    A run that an event ends early says so in `attrs["status"]`. A solve that fails raises
    SolveError, whose `partial` is the run so far.
    """
    simulation = Simulation(system, rtol=rtol, integrator=integrator, start=start)
    for _ in run(simulation, duration, sample, commands):
        pass
    return simulation.result()


def run(
    simulation: Simulation, duration: float, sample: float, commands: Commands
) -> Iterator[float]:
    """Step from sample to sample, and yield each one's time."""
    require_positive(duration, "duration")
    require_positive(sample, "sample")
    if duration / sample * (simulation.recorder.width + 4) > MAX_RECORDED_NUMBERS:
        found = f"the result would hold more than the limit of {MAX_RECORDED_NUMBERS:,} numbers"
        raise InputError(Problem(Source(path="sample"), found, "Sample less often."))
    if isinstance(commands, str | Path):
        commands = read_commands(Path(commands))
    for name, command in (commands or {}).items():
        simulation.follow(name, _series(name, command))
    count = max(1, math.ceil(duration / sample - 1e-6))
    for index in range(1, count + 1):
        simulation.step_to(duration if index == count else round(index * sample, 12))
        yield simulation.time
        if simulation.status != "ok":
            return


def _series(name: str, command: Any) -> Series:
    at = Source(path=f"commands.{name}")
    if isinstance(command, Series):
        return command
    if not isinstance(command, tuple | list):
        return Series([0.0], [command], at)
    remedy = "Give one number, or (times, values) of equal length with the times rising."
    try:
        times, values = np.array(command, float)
        usable = len(times) > 0 and np.isfinite(times).all() and (np.diff(times) > 0).all()
    except (TypeError, ValueError):
        usable = False
    if not usable:
        raise InputError(Problem(at, "this is no series", remedy))
    return Series(times.tolist(), values.tolist(), at)
