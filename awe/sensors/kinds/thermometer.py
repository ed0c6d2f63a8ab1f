"""A thermometer."""

from awe.core.arrays import Floats
from awe.sensors.kind import sensor
from awe.sensors.probe import Probe


@sensor({"temperature": "K"})
def thermometer(probe: Probe, error: Floats) -> dict[str, Floats]:
    return {"temperature": probe.temperature + error[:, 0]}
