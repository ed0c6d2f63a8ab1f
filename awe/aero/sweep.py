"""Steady flow over an airframe at many angles.

Past stall there may be several solutions. Each point is reached from attached flow along a fixed
ladder of angles, so it is the continuous one, whichever other points are asked for.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from awe.aero.airframe import Airframe
from awe.aero.circulation import solve_circulation
from awe.aero.influence import update_influence
from awe.aero.lattice import FAILED, Lattice, make_lattice, update_panels
from awe.aero.panel import section_load
from awe.core.arrays import Floats, Records
from awe.symbolic import vec3
from awe.symbolic.jit import jit, jitable

TOLERANCE = 1e-9
_ATTACHED_ALPHA, _ALPHA_RUNG, _BETA_RUNG = 4.0, 2.0, 5.0  # degrees
_RETRY_STEPS = 16
_WORK_PER_REPORT = 2e7  # panels squared, times solves

_VECTOR = (np.float64, (3,))
_STOP = np.dtype([("alpha", float), ("beta", float), ("previous", np.int64), ("point", np.int64)])
POINT = np.dtype([("status", np.int64), ("residual", float)])
STRIP = np.dtype(
    [
        *((name, float) for name in ("circulation", "alpha", "speed", "cl", "cd", "cm")),
        ("force", *_VECTOR),
        ("moment", *_VECTOR),
        ("regime", np.int64),
        ("table", np.int64),
    ]
)


@dataclass(frozen=True)
class Flow:
    """All of a steady condition but its two angles. SI and radians, in the airframe's axes."""

    speed: float
    density: float
    rates: Floats
    pivot: Floats
    """The point that turns on the spot, and at which the air has `speed`."""
    shear: Floats
    """The gradient of the air's speed."""
    flap: float = 0.0
    commands: Mapping[str, float] = field(default_factory=dict)

    def parts_at(self, points: Floats) -> tuple[Floats, Floats]:
        """The air's speed along the inflow at `points`, and the velocity that turning adds."""
        arms = points - self.pivot
        return self.speed + arms @ self.shear, np.cross(arms, self.rates)


class Sweep(NamedTuple):
    lattice: Lattice
    speeds: Floats
    turning: Floats
    stops: Records
    circulations: Floats
    """By stop."""
    points: Records
    strips: Records
    """By point and panel. Loads are at the middle of the bound vortex."""
    rates: Floats


def solve_sweep(
    airframe: Airframe,
    flow: Flow,
    angles: list[tuple[float, float]],
    progress: Callable[[float], None] | None = None,
) -> Sweep:
    """Solve at each (alpha, beta), in degrees. `progress` is told the share done."""
    lattice = make_lattice(airframe.surfaces)
    lattice.panels["flap"] = np.concatenate(
        [
            sum(
                (gain * flow.commands.get(name, 0.0) for name, gain in surface.flap_gains.items()),
                np.full(surface.panels, flow.flap),
            )
            for surface in airframe.surfaces
        ]
    )
    lattice.panels["density"] = flow.density
    control_points = np.concatenate([surface.control_points for surface in airframe.surfaces])
    stops = _ladder(angles)
    sweep = Sweep(
        lattice,
        *flow.parts_at(control_points),
        stops=stops,
        circulations=np.zeros((len(stops), airframe.panels)),
        points=np.zeros(len(angles), POINT),
        strips=np.zeros((len(angles), airframe.panels), STRIP),
        rates=flow.rates,
    )
    batch = math.ceil(_WORK_PER_REPORT / airframe.panels**2 / 10)
    for first in range(0, len(stops), batch):
        end = min(first + batch, len(stops))
        _climb(sweep, first, end)
        if progress:
            progress(end / len(stops))
    return sweep


def _ladder(angles: list[tuple[float, float]]) -> Records:
    """The stops on the way to every point: first in sideslip, then in angle of attack."""
    stops = [[_ATTACHED_ALPHA, 0.0, -1, -1]]
    known = {(_ATTACHED_ALPHA, 0.0): 0}

    def before(value: float, start: float, rung: float) -> float:
        rungs = max(math.ceil(abs(value - start) / rung - 1e-9) - 1, 0)
        return start + math.copysign(rung * rungs, value - start)

    def reach(alpha: float, beta: float) -> int:
        if (alpha, beta) not in known:
            if alpha == _ATTACHED_ALPHA:
                previous = reach(alpha, before(beta, 0.0, _BETA_RUNG))
            else:
                previous = reach(before(alpha, _ATTACHED_ALPHA, _ALPHA_RUNG), beta)
            known[alpha, beta] = len(stops)
            stops.append([alpha, beta, previous, -1])
        return known[alpha, beta]

    for point, (alpha, beta) in enumerate(angles):
        stop = stops[reach(alpha, beta)]
        if stop[3] >= 0:  # asked for twice
            stops.append(stop := stop.copy())
        stop[3] = point
    return np.array([(math.radians(a), math.radians(b), *links) for a, b, *links in stops], _STOP)


@jitable
def inflow_direction(alpha: float, beta: float) -> vec3.Vec3:
    return math.cos(alpha) * math.cos(beta), math.sin(beta), math.sin(alpha) * math.cos(beta)


@jit
def _climb(sweep: Sweep, first: int, end: int) -> None:
    lattice = sweep.lattice
    gamma = lattice.circulation
    update_panels(lattice)
    for index in range(first, end):
        stop = sweep.stops[index]
        previous, status = sweep.stops[max(stop.previous, 0)], FAILED
        for steps in (1, _RETRY_STEPS):
            for i in range(len(gamma)):
                gamma[i] = sweep.circulations[max(stop.previous, 0), i]
            for step in range(steps - 1, -1, -1):
                alpha = stop.alpha + (previous.alpha - stop.alpha) * step / steps
                beta = stop.beta + (previous.beta - stop.beta) * step / steps
                direction = inflow_direction(alpha, beta)
                for i in range(len(gamma)):
                    turning = vec3.read(sweep.turning[i])
                    vec3.write(
                        lattice.inflow[i], vec3.add_scaled(turning, sweep.speeds[i], direction)
                    )
                update_influence(lattice)
                lattice.solver[0].has_factors = False
                status = solve_circulation(lattice, TOLERANCE)
            if status != FAILED:
                break
        for i in range(len(gamma)):
            sweep.circulations[index, i] = gamma[i]
        if stop.point >= 0:
            point = sweep.points[stop.point]
            point.status, point.residual = status, lattice.solver[0].residual
            _record_strips(lattice, vec3.read(sweep.rates), sweep.strips[stop.point])


@jitable
def _record_strips(lattice: Lattice, rates: vec3.Vec3, strips: Records) -> None:
    for i in range(len(strips)):
        panel, strip = lattice.panels[i], strips[i]
        force, moment = section_load(
            (vec3.read(panel.chordwise), vec3.read(panel.spanwise), vec3.read(panel.normal)),
            panel.chord,
            panel.width,
            panel.density,
            vec3.read(lattice.inflow[i]),
            (panel.induced_c, panel.induced_n),
            (panel.wake_c, panel.wake_n),
            (panel.cl, panel.cd, panel.cm),
            panel.chord * vec3.dot(rates, vec3.read(panel.spanwise)),
        )
        vec3.write(strip.force, force)
        vec3.write(strip.moment, vec3.scale(moment, vec3.read(panel.spanwise)))
        strip.circulation, strip.alpha = lattice.circulation[i], panel.alpha
        strip.speed, strip.regime, strip.table = panel.speed, panel.regime, panel.table
        strip.cl, strip.cd, strip.cm = panel.cl, panel.cd, panel.cm
