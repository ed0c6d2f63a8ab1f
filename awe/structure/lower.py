"""Lower a SystemStructure to the engine's nodes and laws. Kite words end here."""

import math
from typing import TYPE_CHECKING

import numpy as np

from awe.core.arrays import Records
from awe.engine.builder import Builder
from awe.engine.machine import compile_subhinges
from awe.engine.model import Drive
from awe.environment import air as atmosphere
from awe.spec.environment import Environment
from awe.structure.lower_aero import lower_aerodynamics
from awe.structure.lower_axes import lower_coordinates
from awe.structure.lower_bodies import lower_bodies, lower_points, lower_wings
from awe.structure.lower_flexible import lower_beam_points, lower_flexible, lower_modes
from awe.structure.lower_frames import lower_frames, lower_world_motion
from awe.structure.lower_joints import lower_constraints, lower_nodes
from awe.structure.lower_laws import lower_laws
from awe.structure.lower_lines import ease_rest_lengths, lower_actuators, lower_lines
from awe.structure.lower_twist import lower_twist
from awe.structure.lowering import Lowering
from awe.symbolic.kernel import compile_ahead

if TYPE_CHECKING:
    from awe.structure.system import SystemStructure

_KITE_LAWS = ("points", "lines", "reels", "station", "bodies", "bearings", "panel", "twist")


def lower(system: "SystemStructure", easing: Drive | None = None, **options: bool) -> Lowering:
    """Call `builder.build()` on the result for the Model and its initial State.

    An `easing` drive starts at 1, where every rest length is as placed, and ends at 0. `options`
    are those of a Lowering.
    """
    if system.wings:  # so that after one kite, no other waits for the compiler
        compile_ahead(tuple(f"awe.laws.{name}" for name in _KITE_LAWS), compile_subhinges)
    lowering = Lowering(system, Builder(air_of(system.environment)), **options)  # type: ignore[arg-type]
    lower_frames(lowering)
    lower_coordinates(lowering)
    lower_modes(lowering)
    lower_bodies(lowering)
    lower_nodes(lowering)
    lower_constraints(lowering)
    lower_actuators(lowering)
    lower_twist(lowering)
    lower_beam_points(lowering)
    lower_points(lowering)
    lower_wings(lowering)
    if easing:
        ease_rest_lengths(lowering, easing)
    lower_lines(lowering)
    lower_flexible(lowering)
    lower_world_motion(lowering)
    lower_aerodynamics(lowering)
    lower_laws(lowering)
    return lowering


def air_of(environment: Environment) -> Records:
    wind = environment.wind
    air = np.zeros(1, atmosphere.AIR)
    air["gravity"] = environment.gravity
    level = wind.speed * math.cos(wind.inclination)
    air["wind_w"] = (
        -level * math.sin(wind.direction),
        -level * math.cos(wind.direction),
        wind.speed * math.sin(wind.inclination),
    )
    air[["reference_height", "exponent", "roughness"]] = wind.height, wind.exponent, wind.roughness
    air[["power_share", "log_share"]] = atmosphere.PROFILE_SHARES[wind.profile]
    if table := wind.table:
        air["level_count"] = count = len(table.heights)
        air["level_heights"][0, :count] = table.heights
        reference = np.interp(wind.height, table.heights, table.speeds)
        air["level_factors"][0, :count] = np.divide(table.speeds, reference)
        air["level_veers"][0, :count] = np.unwrap(table.veer or [0])
    if environment.air_density is not None:
        air["density"] = environment.air_density
    else:
        kelvin = None if environment.temperature is None else environment.temperature + 273.15
        ground = atmosphere.ground_conditions(environment.ground_altitude, kelvin)
        air[["density", "temperature", "tropopause"]] = ground
    return air
