"""Where a wing is and how it meets the air. This law loads nothing."""

from typing import Any

from awe.symbolic.law import law
from awe.symbolic.lazy import sym
from awe.symbolic.ports import Frame, Point
from awe.symbolic.terms import Output, norm, vector


@law
def wing_bearings(wing: Frame, nose: Point, tail: Point, base: Point) -> Any:
    """Angles and speeds seen from `base`, and the flow at the middle of the centre chord.

    Azimuth is clockwise from east. Heading and course are zero towards zenith, and positive
    towards growing azimuth.
    """
    offset, velocity = wing.pos - base.pos, wing.vel - base.vel
    radial = offset / norm(offset)
    sideways = vector(offset[1], -offset[0], 0)
    upwards = sideways.cross(radial)
    forwards, span = -wing.R[:, 0], wing.R[:, 1]
    flow = (nose.wind - nose.vel + tail.wind - tail.vel) / 2
    chord = tail.pos - nose.pos
    chord -= chord.dot(span) * span
    return (
        Output("distance", norm(offset), "m"),
        Output("elevation", sym.atan2(offset[2], norm(sideways)), "rad"),
        Output("azimuth", sym.atan2(-offset[1], offset[0]), "rad"),
        Output("heading", sym.atan2(forwards.dot(sideways), forwards.dot(upwards)), "rad"),
        Output("course", sym.atan2(velocity.dot(sideways), velocity.dot(upwards)), "rad"),
        Output("turn_rate", wing.omega.dot(radial), "rad/s"),
        Output("crossing_speed", norm(velocity.cross(radial)), "m/s"),
        Output("alpha", sym.atan2(flow.dot(chord.cross(span)), flow.dot(chord)), "rad"),
        Output("sideslip", sym.atan2(flow.dot(span), norm(flow.cross(span))), "rad"),
        Output("apparent_speed", norm(flow), "m/s"),
        Output("wind_speed", norm(wing.wind - base.vel), "m/s"),
    )
