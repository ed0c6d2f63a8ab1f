"""A pitot tube, which points along its x axis."""

from typing import Any

import numpy as np

from awe.core.arrays import Floats
from awe.sensors.kind import sensor
from awe.sensors.probe import Probe


@sensor({"pressure": "Pa", "airspeed": "m/s"}, needs=["axes"])
def pitot(probe: Probe, error: Floats, *, two_way: Any = False) -> dict[str, Floats]:
    """Flow from behind reads as none, unless it is `two_way`."""
    speed, density = probe.own(probe.vel_w - probe.flow_w)[:, 0], probe.density
    speed = np.where(two_way, speed, np.maximum(speed, 0))
    pressure = np.maximum(density * speed**2 / 2 + error[:, 0], 0)
    airspeed = np.sqrt(2 * pressure / np.where(density > 0, density, np.nan))
    return {"pressure": pressure, "airspeed": airspeed}
