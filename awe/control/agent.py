"""Agents, which act on a running system at times of their own."""

import math
from typing import Any, Protocol

PERIOD = 0.05
SLOW_PERIOD = 2 * PERIOD
"""Of the loops that lead the winch and the depower."""
SAME_TIME = 1e-9


class RunEnded(Exception):
    """An agent ends the run with a status. `cause` completes "At t = 12 s"."""

    def __init__(self, status: str, cause: str) -> None:
        super().__init__(status, cause)
        self.status, self.cause = status, cause


class Agent(Protocol):
    """Whatever acts at times of its own."""

    next_time: float

    def act(self, time: float) -> None: ...

    def save(self) -> dict[str, Any]:
        """Its state, as plain numbers, text, lists and dicts."""

    def restore(self, saved: dict[str, Any], time: float) -> None: ...


def next_tick(time: float, period: float = PERIOD) -> float:
    """The first multiple of `period` after `time`."""
    return (math.floor((time + SAME_TIME) / period) + 1) * period
