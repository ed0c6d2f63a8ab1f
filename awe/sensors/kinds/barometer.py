"""A barometer, which under water is a depth gauge."""

from awe.core.arrays import Floats
from awe.sensors.kind import sensor
from awe.sensors.probe import Probe


@sensor({"pressure": "Pa"})
def barometer(probe: Probe, error: Floats) -> dict[str, Floats]:
    return {"pressure": probe.pressure + error[:, 0]}
