"""Constraints. Each is one row of G: see `awe.engine.constraints`."""

from typing import Any

from awe.symbolic.law import law
from awe.symbolic.ports import Expr, Frame, Point, Scalar, Triple
from awe.symbolic.terms import Load, Output, Torque, ramp, rate, rotation_vector


def _reports(error: Expr, speed: Expr) -> list[Output]:
    return [Output("error", error), Output("rate", speed), Output("acceleration", rate(speed))]


@law(gentle=True)
def same_place(a: Point, b: Point, *, axis: Triple, multiplier: float) -> Any:
    """Two points are level along a world axis."""
    gap = axis.dot(b.pos - a.pos)
    return Load(-multiplier * axis, on=a), Load(multiplier * axis, on=b), *_reports(gap, rate(gap))


@law(gentle=True)
def same_attitude(a: Frame, b: Frame, *, axis: Triple, multiplier: float) -> Any:
    """Two frames are not turned from each other about a world axis."""
    turn = b.R * a.R.T
    # At exactly half a turn the rotation vector is zero too, and must not pass for closed.
    error = axis.dot(rotation_vector(turn)) + ramp(-turn.trace()) / 100
    torques = Torque(-multiplier * axis, on=a), Torque(multiplier * axis, on=b)
    return *torques, *_reports(error, axis.dot(b.omega - a.omega))


@law(gentle=True)
def coordinate_ratio(
    leader: Scalar, follower: Scalar, *, ratio: float, offset: float, multiplier: float
) -> Any:
    """The multiplier is the force on the follower."""
    gap = follower - ratio * leader - offset
    return Load(multiplier, on=gap), *_reports(gap, rate(gap))


@law(gentle=True)
def constant_velocity(
    a: Frame, b: Frame, *, along: Triple, about: Triple, ratio: float, multiplier: float
) -> Any:
    """The speed of `b`, along and about its own axes, is `ratio` times that of `a`."""
    loads, slip = [], 0
    for node, weight in ((a, -ratio), (b, 1)):
        along_w, about_w = weight * node.R * along, weight * node.R * about
        slip += along_w.dot(node.vel) + about_w.dot(node.omega)
        loads += [Load(multiplier * along_w, on=node), Torque(multiplier * about_w, on=node)]
    return *loads, *_reports(0, slip)
