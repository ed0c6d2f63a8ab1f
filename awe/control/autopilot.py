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
T = dict(kp=2.0, ki=0.1, kd=0.3, period=0.05, probe=0.15, most=0.5)
_DEFAULT_ELEVATION = math.radians(30)


class Autopilot:
    """Inverts the turn-rate law, rate = gain * airspeed * steering, with a gain that it measures."""

    def __init__(
        self, system: SystemStructure, machine: Machine, start: State, inputs: Inputs
    ) -> None:
        control = system.control
        assert control is not None and control.steering is not None
        wing = control.wing or next(iter(system.wings))
        self._steering = system.actuators[control.steering]
        self._inputs, self._sensor = inputs, BearingSensor(machine, wing)
        self._guidance = _guidance(control, system.environment.wind.direction)
        self._travel = min(self._steering.range[1] - self._steering.range[0], 2.0) / 2
        drive = inputs.names.index(control.steering)
        self.gain = turn_rate_gain(machine.model, start, wing, drive, T["probe"] * self._travel)
        self._trim, self._ticks = self._steering.value, 0
        self.next_time = 0.0

    def act(self, time: float) -> None:
        self._ticks += 1
        self.next_time = self._ticks * T["period"]
        if self._steering.name in self._inputs.manual or not self.gain:
            return
        now = self._sensor.read()
        aim = self._guidance.aim(now)
        error = wrap(aim.heading - now.heading)
        per_rate = 1 / (self.gain * max(now.apparent_speed, 1.0))
        turn_rate = aim.turn_rate + clip(T["kp"] * error, T["most"] * self._travel / abs(per_rate))
        turn_rate += T["kd"] * (turn_rate - now.turn_rate)
        low, high = self._steering.range
        steering = self._trim + per_rate * turn_rate
        if low < steering < high and abs(error) < 0.2:
            self._trim += per_rate * T["ki"] * error * T["period"]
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
