"""The stiffness of an inflated tube, from its diameter and pressure."""

import math
from dataclasses import dataclass

from awe.core.errors import InputError, Problem
from awe.spec.flexible import Tube

_SHEAR_COEFF = 8 / 9
_LEAST_RADIUS = 0.038
_POISSON = 0.3


@dataclass(frozen=True)
class TubeSection:
    """Rigidities at small loads, and the moments at which the tube wrinkles and collapses."""

    EI: float
    GJ: float
    GA: float
    EA: float
    shear_coeff: float
    wrinkling_moment: float
    collapse_moment: float
    twist_scale: float
    """The torque is GJ atan(twist_scale * twist) / twist_scale, with the twist in rad/m."""


def section_of(tube: Tube) -> TubeSection:
    radius, shear_coeff = tube.diameter / 2, tube.shear_coeff or _SHEAR_COEFF
    if not tube.membrane_stiffness:
        return _breukels(tube, radius, tube.pressure / 1e5, shear_coeff)
    # Comer and Levy, "Deflections of an inflated circular-cylindrical cantilever beam" (1963).
    ea, collapse = tube.membrane_stiffness * math.tau * radius, tube.pressure * math.pi * radius**3
    ga = ea / (2 + 2 * _POISSON)
    rigidities = ea * radius**2 / 2, ga * radius**2, ga, ea
    return TubeSection(*rigidities, shear_coeff, collapse / 2, collapse, 0.0)


def _breukels(tube: Tube, r: float, bar: float, shear_coeff: float) -> TubeSection:
    """Breukels' fits (TU Delft, 2011) to the tip load and the torque of a cantilever of 1 m."""
    most_load = (6582.82 * r - 272.43) * bar**2 + 40852.38 * r**3 + 14.31
    tip_stiffness = (271865251.42 * r**5 + 215.93) * bar + 14021.79 * r - 589.05
    torque_scale = (1467 * r + 40.908) * bar - 191.8 * r + 47.406
    twist_scale = -17703 * r**4 * math.log(bar) + 358.05 * r**3 + 0.0918
    gj = torque_scale * twist_scale
    ga = 2 * gj / r**2
    if (
        r < _LEAST_RADIUS
        or min(most_load, tip_stiffness, torque_scale, twist_scale) <= 0
        or (tip_stiffness >= shear_coeff * ga)
    ):
        found = f"Breukels' fit does not hold for {2000 * r:.3g} mm at {bar:.3g} bar"
        remedy = "It needs a kite's tube, from 76 mm across. Check the units, or use comer_levy."
        raise InputError(Problem(tube.source, found, remedy))
    ei = tip_stiffness / (3 * (1 - tip_stiffness / (shear_coeff * ga)))
    return TubeSection(ei, gj, ga, 4 * ei / r**2, shear_coeff, 0.0, most_load, twist_scale)
