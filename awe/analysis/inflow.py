"""The flow that a kite meets at a place in the wind window."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from awe.core import rotations
from awe.core.arrays import Floats
from awe.structure.frames import tangent_frame


class Inflow(NamedTuple):
    """`alpha`, `beta` and `speed` are those of `awe.polar`."""

    alpha: float
    beta: float
    speed: float
    velocity_b: Floats
    """Of the air, relative to the wing and in its axes."""


def apparent_wind(
    elevation: float,
    azimuth: float,
    heading: float,
    wind: float,
    *,
    wind_from: float = 270,
    velocity_w: ArrayLike = (0, 0, 0),
    pitch: float = 0,
) -> Inflow:
    """The apparent wind of a wing whose z axis lies along its tether. Angles are in degrees.

    `wind` is the speed at the wing, and `wind_from` its compass direction. `velocity_w` is the
    wing's own, east, north and up. `pitch` raises the nose from that attitude.
    """
    elevation, azimuth, heading, wind_from, pitch = np.radians(
        [elevation, azimuth, heading, wind_from, pitch]
    )
    R_b_to_w = (
        tangent_frame(elevation, azimuth)
        @ rotations.about([0, 0, 1], heading)
        @ rotations.about([0, 1, 0], pitch)
    )
    wind_w = -wind * np.array([np.sin(wind_from), np.cos(wind_from), 0])
    x, y, z = velocity_b = R_b_to_w.T @ (wind_w - np.asarray(velocity_w))
    alpha, beta = np.degrees([np.arctan2(z, x), np.arctan2(y, np.hypot(x, z))]).tolist()
    return Inflow(alpha, beta, float(np.linalg.norm(velocity_b)), velocity_b)
