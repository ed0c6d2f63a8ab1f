"""Gravity, air and wind."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from awe.spec.base import (
    Acceleration,
    Angle,
    Density,
    Elevation,
    Length,
    Number,
    Spec,
    Speed,
    refusal,
)


class Wind(Spec):
    """The mean wind."""

    speed: Speed = Field(default=0, ge=0)
    """At `height`."""
    direction: Angle = Field(default=270, alias="from")
    """The compass direction that it comes from: 270 blows towards +x, the east."""
    inclination: Elevation = 0
    """Positive when the air rises."""
    height: Length = Field(default=6, gt=0)
    """The reference height."""
    profile: Literal["uniform", "power", "log", "blend"] = "uniform"
    """How the speed grows with height. `blend` is twice `log` less `power`."""
    exponent: Number = Field(default=0.08163, ge=0, le=1)
    """Of the power law."""
    roughness: Length = Field(default=0.0002, gt=0)
    """The roughness length of the logarithmic law."""

    @model_validator(mode="after")
    def _above_roughness(self) -> Self:
        if self.profile in ("log", "blend") and self.height <= self.roughness:
            found = "the reference height is not above the roughness length"
            raise refusal(found, "Raise 'height' or lower 'roughness'.", "roughness")
        return self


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
