"""Gravity, air and wind."""

from typing import Annotated

from pydantic import Field

from awe.spec.base import Acceleration, Density, Length, Number, Spec
from awe.spec.wind import Wind


class Environment(Spec):
    """Gravity, air and wind."""

    gravity: Acceleration = Field(default=9.81, ge=0)
    """Acts along -z."""
    air_density: Annotated[Density, Field(ge=0)] | None = None
    """The same at every height; 0 is a vacuum. Unset: the standard atmosphere."""
    ground_altitude: Length = Field(default=0, ge=-1000, le=50_000)
    """The height of z = 0 above sea level."""
    temperature: Annotated[Number, Field(gt=-273.15)] | None = None
    """Of the air at the ground, in °C. Unset: that of the standard atmosphere."""
    wind: Wind = Field(default_factory=Wind)
    """Unset: still air."""
