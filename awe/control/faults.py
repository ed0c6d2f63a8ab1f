"""Kills craft, and brings them back, at the times of their faults."""

import math
from collections.abc import Iterable
from typing import Any

from awe.control.agent import SAME_TIME
from awe.control.inputs import Inputs
from awe.spec.faults import Fault


class CraftFaults:
    def __init__(self, faults: Iterable[Fault], inputs: Inputs) -> None:
        self._inputs = inputs
        self._faults: dict[str, list[Fault]] = {}
        self._changes: dict[float, list[str]] = {}
        for fault in faults:
            if fault.body:
                name = f"{fault.body}.dead"
                self._faults.setdefault(name, []).append(fault)
                for time in (fault.start, fault.end):
                    self._changes.setdefault(time, []).append(name)
        self._times = sorted({*self._changes, math.inf}, reverse=True)
        self._done = -math.inf

    @property
    def next_time(self) -> float:
        return self._times[-1]

    @next_time.setter
    def next_time(self, _: float) -> None:
        """It follows from the faults, which a snapshot's overrides may have changed."""

    def act(self, time: float) -> None:
        while (due := self.next_time) <= time + SAME_TIME:
            for name in self._changes[due]:
                dead = any(fault.start <= due < fault.end for fault in self._faults[name])
                self._inputs.command(name, float(dead), time)
            self._done = self._times.pop()

    def save(self) -> dict[str, Any]:
        return {"done": self._done}

    def restore(self, saved: dict[str, Any], time: float) -> None:
        self._done = saved["done"]
        self._times = [due for due in self._times if due > self._done]
