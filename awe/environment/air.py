"""Gravity, the standard atmosphere and wind profiles over a flat Earth."""

import math
from typing import Any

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

# The International Standard Atmosphere, which holds up to 20 km.
SEA_LEVEL_DENSITY = 1.225
SEA_LEVEL_TEMPERATURE = 288.15
LAPSE_RATE = 0.0065
TROPOPAUSE = 11_000.0
_GRAVITY_OVER_GAS_CONSTANT = 9.80665 / 287.05287

_LOWEST_PROFILE_HEIGHT = 1.0


@jitable
def density_at(air: Any, z: float) -> float:
    """Below the ground, the density is that at the ground."""
    if air.temperature == 0:
        return air.density
    temperature = air.temperature - LAPSE_RATE * min(max(z, 0.0), air.tropopause)
    lapse = (_GRAVITY_OVER_GAS_CONSTANT / LAPSE_RATE - 1) * math.log(temperature / air.temperature)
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
