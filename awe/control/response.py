"""Measure how a wing answers its actuators, so that the autopilot needs no tuning."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from awe.aero.airfoil import ALPHA_GRID
from awe.aero.surface import Surface
from awe.aero.tables import CL, LOWER_STALL, UPPER_STALL
from awe.control.bearings import Bearings, BearingSensor, wrap
from awe.engine.machine import Machine
from awe.engine.model import Model, State
from awe.solvers.stepper import Stepper
from awe.solvers.tableaus import ESDIRK3

_INTERVAL = 0.2
_SAMPLES = 10
_LARGE_TURN = 0.5
_SKEWED, _CALMING_TIME = 0.15, 6.0
_TOLERANCE = 3e-3


def turn_rate_gain(model: Model, state: State, wing: str, drive: int, amount: float) -> float:
    """The turn in radians per metre of air and unit of steering."""
    turned = steered = 0.0
    for right, left, apart in _trial(model, state, wing, drive, amount):
        turned += right.turn_rate - left.turn_rate
        steered += apart * (right.apparent_speed + left.apparent_speed) / 2
        if abs(wrap(right.heading - left.heading)) > _LARGE_TURN:
            break
    return float(turned / steered) if steered else 0.0


def alpha_gain(model: Model, state: State, wing: str, drive: int, amount: float) -> float:
    """The change in angle of attack, in radians per unit of an actuator."""
    pitched = moved = 0.0
    for more, less, apart in _trial(model, state, wing, drive, amount):
        pitched, moved = pitched + more.alpha - less.alpha, moved + apart
    return float(pitched / moved) if moved else 0.0


def lift_range(surface: Surface) -> tuple[float, float]:
    """The angles of attack at which the middle of a wing has no lift, and at which it stalls."""
    tables = surface.tables
    blend, flap = tables.blend[surface.panels // 2], int(np.abs(tables.flaps).argmin())
    low, high = tables.limits[blend, -1, flap, [LOWER_STALL, UPPER_STALL]]
    attached = (low <= ALPHA_GRID) & (ALPHA_GRID <= high)
    lift = np.maximum.accumulate(tables.values[blend, -1, flap, attached, CL])
    return float(np.interp(0, lift, ALPHA_GRID[attached])), float(high)


def _trial(
    model: Model, state: State, wing: str, drive: int, amount: float
) -> Iterator[tuple[Bearings, Bearings, float]]:
    """Two short flights, with a drive moved each way. Yields their bearings and its difference."""
    machines = [Machine(replace(model, floors=[]), state, _TOLERANCE) for _ in range(2)]
    steppers = [Stepper(machine, state.t, ESDIRK3, _TOLERANCE) for machine in machines]
    plus, minus = (BearingSensor(machine, wing) for machine in machines)
    if abs((placed := plus.read()).sideslip) > _SKEWED:
        # A wing that is placed across the wind would mislead. So turn the wind, and let it calm.
        for machine, stepper in zip(machines, steppers, strict=True):
            air = machine.arrays.air[0]
            level = math.hypot(*air["wind_w"][:2])
            air["wind_w"][:2] = level * math.cos(placed.azimuth), -level * math.sin(placed.azimuth)
            air["level_veers"] = 0
            stepper.restart()
            stepper.advance(stepper.time + _CALMING_TIME)
    node, neutral = machines[0].drives[["node", "end_value"]].item(drive)
    for machine, sign in zip(machines, (1, -1), strict=True):
        machine.command(drive, neutral + sign * amount, steppers[0].time, _INTERVAL)
    for _ in range(_SAMPLES):
        for stepper in steppers:
            stepper.advance(stepper.time + _INTERVAL)
        high, low = (machine.nodes["pos"][node, 0] for machine in machines)
        yield plus.read(), minus.read(), high - low
