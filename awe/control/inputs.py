"""The inputs of a running system by name: actuators, and each winch's command and brake."""

import math
from typing import Any

import numpy as np

from awe.core.errors import InputError, Problem, Source, suggest
from awe.engine.machine import Machine
from awe.structure.lowering import Lowering


class Inputs:
    def __init__(self, lowering: Lowering, machine: Machine) -> None:
        self._machine, self._drums = machine, lowering.drums
        self._drives = {drive.name: k for k, drive in enumerate(machine.model.drives)}
        winches = lowering.system.winches.values()
        self._brakes = {f"{winch.name}.brake": winch for winch in winches}
        self._braked = {f"{winch.name}.{winch.mode}": winch.brake for winch in winches}
        self._wishes = {f"{w.name}.speed": w.speed for w in winches if w.mode == "speed"}
        """The speeds that winches take up when their brakes are off."""
        self.manual: set[str] = set()
        """The inputs that the user has taken from the autopilot."""
        self.jumped = False
        """Whether a load or a speed has jumped since the last step."""

    @property
    def names(self) -> list[str]:
        return [*self._drives, *self._brakes]

    def check(self, name: str, value: Any, at: Source | None = None) -> float:
        at = at or Source(path="commands")
        if name not in self._drives and name not in self._brakes:
            raise InputError(Problem(at, f"no input is named {name!r}", suggest(name, self.names)))
        if not (isinstance(value, int | float | np.number | np.bool_) and math.isfinite(value)):
            found = f"the command for {name!r} is {value!r}"
            raise InputError(Problem(at, found, "Give a finite number."))
        return float(value)

    def command(self, name: str, value: float, time: float, duration: float = 0.0) -> None:
        """Move an input to `value` in `duration`, or as fast as it can."""
        if name in self._brakes:
            self._brake(name, value > 0.5, time)
            return
        if name in self._wishes:
            self._wishes[name] = value
            if self._braked[name]:
                return
        self.jumped |= self._machine.command(self._drives[name], value, time, duration)

    def is_switch(self, name: str) -> bool:
        return name in self._brakes

    def _brake(self, name: str, engaged: bool, time: float) -> None:
        winch, blocks = self._brakes[name], self._machine.blocks
        drive = f"{winch.name}.{winch.mode}"
        if engaged == self._braked[drive]:
            return
        self._braked[drive], self.jumped = engaged, True
        if winch.mode == "speed":
            self._machine.command(
                self._drives[drive], 0.0 if engaged else self._wishes[drive], time
            )
        else:
            drum = blocks["node"] == self._drums[winch.name]
            blocks["locked"][drum], blocks["u"][drum] = engaged, 0.0
