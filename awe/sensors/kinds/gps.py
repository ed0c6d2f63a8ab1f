"""A GPS receiver."""

import numpy as np

from awe.core.arrays import Floats
from awe.sensors.kind import sensor
from awe.sensors.probe import Probe, times

_UNITS = {"pos_w": "m", "velocity": "m/s", "ground_speed": "m/s"}


@sensor(_UNITS | {"latitude": "deg", "longitude": "deg", "altitude": "m"}, errors=6)
def gps(probe: Probe, error: Floats) -> dict[str, Floats]:
    """The errors are of the position, and then of the velocity: east, north and up."""
    pos_w, velocity, readings = probe.pos_w + error[:, :3], probe.vel_w, {}
    if site := probe.site:
        true = site.convert(probe.pos_w, "enu", "geodetic")
        R_local_to_w = site.local_axes(true)
        pos_w = probe.pos_w + times(R_local_to_w, error[:, :3])
        velocity = times(R_local_to_w.mT, velocity)
        found = site.convert(pos_w, "enu", "geodetic")
        readings = dict(zip(("latitude", "longitude", "altitude"), found.T, strict=True))
    velocity = velocity + error[:, 3:]
    ground_speed = np.hypot(velocity[:, 0], velocity[:, 1])
    return {"pos_w": pos_w, "velocity": velocity, "ground_speed": ground_speed, **readings}
