"""A load cell in a line."""

from awe.core.arrays import Floats
from awe.sensors.kind import sensor
from awe.sensors.probe import Probe


@sensor({"force": "N"}, needs=["line"])
def load_cell(probe: Probe, error: Floats) -> dict[str, Floats]:
    return {"force": probe.tension + error[:, 0]}
