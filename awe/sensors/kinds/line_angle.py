"""A sensor of the direction in which a line leaves it."""

import numpy as np

from awe.core.arrays import Floats
from awe.sensors.kind import sensor
from awe.sensors.probe import Probe


@sensor({"elevation": "deg", "azimuth": "deg"}, errors=2, needs=["line"])
def line_angle(probe: Probe, error: Floats) -> dict[str, Floats]:
    """Above its x-y plane, and clockwise from its x axis, as a wing's bearings are."""
    x, y, z = probe.own(probe.line_w).T
    elevation, azimuth = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(-y, x)]) + error.T
    return {"elevation": elevation, "azimuth": (azimuth + 180) % 360 - 180}
