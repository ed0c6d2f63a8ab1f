"""The autopilot's settings."""

from typing import Literal

from pydantic import Field

from awe.spec.base import Angle, Elevation, Name, Spec


class Control(Spec):
    """What the autopilot flies."""

    REFERS_TO = {"steering": "actuators", "wing": "wings"}

    mode: Literal["park", "figure_eight", "none"]
    """Hold the wing overhead, fly figures of eight, or leave the actuators alone."""
    steering: Name | None = None
    """The actuator that turns the wing."""
    wing: Name | None = None
    """The wing that is flown. Unset: the first."""
    elevation: Elevation | None = None
    """Of the centre of the figure."""
    azimuth: Angle | None = None
    """Of the centre of the figure, or of the parked wing. Unset: downwind."""
    azimuth_width: Angle = Field(default=50, gt=0)
    """Of the figure, from side to side."""
    elevation_height: Angle | None = None
    """Of the figure, from bottom to top."""
