"""A radio receiver, which echoes inputs."""

from typing import Any

import numpy as np

from awe.core.arrays import Floats
from awe.sensors.kind import sensor
from awe.sensors.probe import Probe


@sensor({"values": "1", "count": "1", "rssi": "%"}, needs=["channels"], errors=0)
def rc_channels(probe: Probe, error: Floats, *, rssi: Any = 100) -> dict[str, Floats]:
    return {"values": probe.inputs, "count": np.isfinite(probe.inputs).sum(axis=1), "rssi": rssi}
