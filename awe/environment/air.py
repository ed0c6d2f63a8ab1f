"""Gravity, the standard atmosphere and wind profiles over a flat Earth."""

import math
from typing import Any, NamedTuple

import numpy as np

from awe.symbolic import vec3
from awe.symbolic.jit import jitable

AIR = np.dtype(
    [
        ("gravity", float),
        ("wind_w", float, 3),  # at the reference height
        ("reference_height", float),
        ("exponent", float),
        ("roughness", float),
        ("power_share", float),
        ("log_share", float),
        ("density", float),  # at z = 0
        ("temperature", float),  # at z = 0, in K; zero keeps the density constant
        ("tropopause", float),  # its z
    ],
    align=True,
)

PROFILE_SHARES = {"uniform": (0, 0), "power": (1, 0), "log": (0, 1), "blend": (-1, 2)}
"""The weights of the power law and of the logarithmic law in each wind profile."""

_LOWEST_PROFILE_HEIGHT = 1.0


class Ground(NamedTuple):
    density: float
    temperature: float
    tropopause: float


# The International Standard Atmosphere, which holds up to 20 km.
_SEA_LEVEL = Ground(density=1.225, temperature=288.15, tropopause=11_000.0)
_LAPSE_RATE = 0.0065
_GRAVITY_OVER_GAS_CONSTANT = 9.80665 / 287.05287
_DENSITY_EXPONENT = _GRAVITY_OVER_GAS_CONSTANT / _LAPSE_RATE - 1


def ground_conditions(altitude: float, temperature: float | None = None) -> Ground:
    """The air at standard pressure, on a day with the standard or the given temperature in K."""
    standard = _SEA_LEVEL.temperature - _LAPSE_RATE * min(altitude, _SEA_LEVEL.tropopause)
    temperature = temperature or standard
    # Start from below any land, since the profile stops at its own ground.
    depth = 2000.0
    warmer = 1 + _LAPSE_RATE * depth / _SEA_LEVEL.temperature
    deep = Ground(
        _SEA_LEVEL.density * warmer**_DENSITY_EXPONENT,
        _SEA_LEVEL.temperature * warmer,
        _SEA_LEVEL.tropopause + depth,
    )
    density = density_at(deep, altitude + depth) * standard / temperature
    return Ground(density, temperature, max(_SEA_LEVEL.tropopause - altitude, 0.0))


@jitable
def density_at(air: Any, z: float) -> float:
    """Below the ground, the density is that at the ground."""
    if air.temperature == 0:
        return air.density
    temperature = air.temperature - _LAPSE_RATE * min(max(z, 0.0), air.tropopause)
    lapse = _DENSITY_EXPONENT * math.log(temperature / air.temperature)
    isothermal = -_GRAVITY_OVER_GAS_CONSTANT * max(z - air.tropopause, 0.0) / temperature
    return air.density * math.exp(lapse + isothermal)


@jitable
def wind_at(air: Any, z: float) -> vec3.Vec3:
    """The wind in world axes. Below 1 m it is that at 1 m."""
    factor = 1.0
    if air.power_share != 0 or air.log_share != 0:
        log_height = math.log(max(z, _LOWEST_PROFILE_HEIGHT, air.roughness) / air.reference_height)
        factor = air.power_share * math.exp(air.exponent * log_height)
        factor += air.log_share * (1 + log_height / math.log(air.reference_height / air.roughness))
    return vec3.scale(factor, vec3.read(air.wind_w))
