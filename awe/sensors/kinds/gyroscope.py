"""A gyroscope."""

from typing import Any

import numpy as np

from awe.core.arrays import Floats
from awe.sensors.kind import IDENTITY, sensor
from awe.sensors.probe import Probe, times


@sensor({"rate": "deg/s"}, errors=3, needs=["axes"])
def gyroscope(probe: Probe, error: Floats, *, scale: Any = IDENTITY) -> dict[str, Floats]:
    return {"rate": np.degrees(times(scale, probe.own(probe.inertial_omega_w))) + error}
