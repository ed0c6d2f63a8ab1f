"""A magnetometer."""

from typing import Any

from awe.core.arrays import Floats
from awe.sensors.kind import IDENTITY, sensor
from awe.sensors.probe import Probe, times


@sensor({"field": "T"}, errors=3, needs=["axes", "magnetic_field"])
def magnetometer(
    probe: Probe, error: Floats, *, soft_iron: Any = IDENTITY, hard_iron: Any = (0, 0, 0)
) -> dict[str, Floats]:
    field = probe.own(probe.site.fast_magnetic_field(probe.pos_w))
    return {"field": times(soft_iron, field) + hard_iron + error}
