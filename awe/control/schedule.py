"""Commands that are known beforehand, as values against time."""

import math
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from awe.control.inputs import Inputs
from awe.io.commands import Series


@dataclass
class Schedule:
    """Leads one input along straight lines between its samples. A brake switches at them."""

    inputs: Inputs
    name: str
    series: Series
    next_time: float = 0.0

    def act(self, time: float) -> None:
        times, values, _ = self.series
        ahead = bisect_right(times, max(time, self.next_time))
        self.next_time = times[ahead] if ahead < len(times) else math.inf
        if ahead in (0, len(times)) or self.inputs.is_switch(self.name):
            self.inputs.command(self.name, values[max(ahead - 1, 0)], time)
            return
        if time == 0:
            self.inputs.command(self.name, float(np.interp(time, times, values)), time)
        self.inputs.command(self.name, values[ahead], time, self.next_time - time)
