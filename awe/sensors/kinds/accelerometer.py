"""An accelerometer."""

from typing import Any

from awe.core.arrays import Floats
from awe.sensors.kind import IDENTITY, sensor
from awe.sensors.probe import Probe, times


@sensor({"acceleration": "m/s2"}, errors=3, needs=["axes"])
def accelerometer(probe: Probe, error: Floats, *, scale: Any = IDENTITY) -> dict[str, Floats]:
    """The specific force: at rest it points up."""
    return {"acceleration": times(scale, probe.own(probe.specific_force_w)) + error}
