"""The hinge of a twist section."""

import math
from typing import Any

from awe.symbolic.law import law
from awe.symbolic.ports import Scalar
from awe.symbolic.terms import Load, ramp, rate

_MOST_TWIST = math.pi / 2


@law
def twist_hinge(
    angle: Scalar, *, inertia: float, stiffness: float, damping: float, stop: float
) -> Any:
    """A spring and a damper, with a stiffer spring past a quarter turn either way."""
    overrun = ramp(angle - _MOST_TWIST) - ramp(-angle - _MOST_TWIST)
    elastic = stiffness * angle + stop * overrun
    return Load(-elastic - damping * rate(angle) - inertia * rate(rate(angle)), on=angle)
