"""The autopilot: steers a wing onto the heading that its guidance asks for."""

import math

from awe.control.bearings import BearingSensor, clip, wrap
from awe.control.guidance import FigureEight, Guidance, Parking
from awe.control.inputs import Inputs
from awe.control.response import turn_rate_gain
from awe.engine.machine import Machine
from awe.engine.model import State
from awe.spec.control import Control
from awe.structure.system import SystemStructure

PERIOD = 0.05
_DEFAULT_ELEVATION = math.radians(30)
# A heading error decays while the air passes this many spans, but no faster than a tape follows.
_SPANS_TO_CORRECT = 2.0
_FASTEST_CORRECTION = 2.0
# As shares of the steering's travel to one side. Hard steering at low speed stalls a wing tip.
_MOST_CORRECTION = 0.5
_TRIAL_STEERING = 0.15
# The neutral steering is learnt, at this share of the correction rate, while the error is small.
_TRIM_RATE = 0.05
_TRIM_BELOW = 0.2


class Autopilot:
    """Inverts the turn-rate law, rate = gain * airspeed * steering. It measures the gain itself."""

    def __init__(
        self, system: SystemStructure, machine: Machine, start: State, inputs: Inputs
    ) -> None:
        control = system.control
        assert control is not None and control.steering is not None
        wing = system.wings[control.wing or next(iter(system.wings))]
        self._span = wing.surface_b.span if wing.surface_b else 1.0
        self._steering = system.actuators[control.steering]
        self._inputs, self._sensor = inputs, BearingSensor(machine, wing.name)
        self._guidance = _guidance(control, system.environment.wind.direction)
        low, high = self._steering.range
        self._travel = (high - low) / 2
        drive, trial = inputs.names.index(control.steering), _TRIAL_STEERING * self._travel
        self.gain = turn_rate_gain(machine.model, start, wing.name, drive, trial)
        self._neutral, self._ticks = self._steering.value, 0
        self.next_time = 0.0

    def act(self, time: float) -> None:
        self._ticks += 1
        self.next_time = self._ticks * PERIOD
        if self._steering.name in self._inputs.manual or not self.gain:
            return
        now = self._sensor.read()
        aim = self._guidance.aim(now)
        error = wrap(aim.heading - now.heading)
        airspeed = max(now.apparent_speed, 1.0)
        urgency = min(airspeed / (_SPANS_TO_CORRECT * self._span), _FASTEST_CORRECTION)
        per_turn_rate = 1 / (self.gain * airspeed)
        correction = clip(per_turn_rate * urgency * error, _MOST_CORRECTION * self._travel)
        steering = self._neutral + per_turn_rate * aim.turn_rate + correction
        low, high = self._steering.range
        if low < steering < high and abs(error) < _TRIM_BELOW:
            self._neutral += _TRIM_RATE * urgency * correction * PERIOD
        self._inputs.command(self._steering.name, steering, time, self.next_time - time)


def _guidance(control: Control, wind_from: float) -> Guidance:
    downwind = wrap(wind_from + math.pi / 2)
    azimuth = downwind if control.azimuth is None else control.azimuth
    if control.mode == "park":
        return Parking(azimuth, downwind)
    elevation = _DEFAULT_ELEVATION if control.elevation is None else control.elevation
    return FigureEight(
        azimuth, elevation, control.azimuth_width, control.elevation_height, downwind
    )
