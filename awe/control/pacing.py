"""Hold a run back to the wall clock."""

import math
from time import monotonic, sleep

from awe.core.errors import InputError, Problem, Source

_MOST_LAG = 0.25
"""A run that falls further behind, or is paused, does not rush to catch up."""


class Pacer:
    def __init__(self, speed: float) -> None:
        if not 0 < speed < math.inf:
            remedy = "Give the simulated seconds a second: 1 is real time."
            raise InputError(Problem(Source(path="realtime"), f"{speed!r} is not a pace", remedy))
        self._speed, self._origin = speed, -math.inf

    def wait_for(self, time: float) -> None:
        early = self._origin + time / self._speed - monotonic()
        if early < -_MOST_LAG:
            self._origin = monotonic() - time / self._speed
        elif early > 0:
            sleep(early)
