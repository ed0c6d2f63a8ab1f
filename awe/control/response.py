"""Measure how a wing answers its steering, so that the autopilot needs no tuning."""

from dataclasses import replace

from awe.control.bearings import BearingSensor, wrap
from awe.engine.machine import Machine
from awe.engine.model import Model, State
from awe.solvers.stepper import Stepper
from awe.solvers.tableaus import ESDIRK3

_DURATION = 2.0
_SAMPLES = 10
_LARGE_TURN = 0.5
_TOLERANCE = 3e-3


def turn_rate_gain(model: Model, state: State, wing: str, drive: int, amount: float) -> float:
    """The turn in radians per metre of air and unit of steering, from a short trial each way."""
    machines = [Machine(replace(model, floors=[]), state, _TOLERANCE) for _ in range(2)]
    steppers = [Stepper(machine, state.t, ESDIRK3, _TOLERANCE) for machine in machines]
    sensors = [BearingSensor(machine, wing) for machine in machines]
    node, neutral = machines[0].drives[["node", "end_value"]].item(drive)
    for machine, sign in zip(machines, (1, -1), strict=True):
        machine.command(drive, neutral + sign * amount, state.t, _DURATION / _SAMPLES)
    turned = steered = 0.0
    for _ in range(_SAMPLES):
        for stepper in steppers:
            stepper.advance(stepper.time + _DURATION / _SAMPLES)
        right, left = (sensor.read() for sensor in sensors)
        plus, minus = (machine.nodes["pos"][node, 0] for machine in machines)
        air = (right.apparent_speed + left.apparent_speed) / 2 * _DURATION / _SAMPLES
        turned += (right.turn_rate - left.turn_rate) * _DURATION / _SAMPLES
        steered += (plus - minus) * air
        if abs(wrap(right.heading - left.heading)) > _LARGE_TURN:
            break
    return float(turned / steered) if steered else 0.0
