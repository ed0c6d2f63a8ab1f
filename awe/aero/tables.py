"""The polar tables of a surface's panels, each a blend of the airfoils beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from awe.aero.airfoil import ALPHA_GRID, ALPHA_STEP, Airfoil
from awe.aero.spacing import MeshError
from awe.core.arrays import Floats, Ints

CL, CD, CM, LOST_LIFT = range(4)
"""The columns of a table. cl plus the lost lift rises up to the stall, and then stays level."""

_ATTACHED = int(np.searchsorted(ALPHA_GRID, np.radians(3.9)))
_STALL_DROP = 0.15
"""A peak of cl is the stall once cl has fallen this far below it."""
_FORWARD = np.sin(np.abs(ALPHA_GRID).clip(np.pi / 2)) ** 2
"""Takes the lost lift to zero in reversed flow, so that it has no jump at 180 degrees."""
MAX_TABLES = 6000


@dataclass(frozen=True, eq=False)
class PanelTables:
    """Panels with the same blend of airfoils share their tables."""

    values: Floats
    """By blend, Reynolds number, flap angle, ALPHA_GRID and column."""
    stall_range: Floats
    """By blend, Reynolds number and flap angle: the angles of least and greatest lift."""
    reynolds: Floats
    flaps: Floats
    blend: Ints
    """By panel."""
    alpha_range: Floats
    """By panel: the lowest and highest angle that its data cover."""
    steepest_loss: Floats
    """By panel: the fastest fall of cl with alpha, per radian."""


def blend_tables(airfoils: Sequence[Airfoil], weights: Floats) -> PanelTables:
    """Tables for panels that take `weights[panel, k]` of `airfoils[k]`."""
    distinct = list(dict.fromkeys(airfoils))
    weights = weights @ np.array([[a is b for b in distinct] for a in airfoils])
    blends, blend = np.unique(weights.round(9), axis=0, return_inverse=True)
    reynolds = _union([airfoil.reynolds for airfoil in distinct])
    flaps = _union([airfoil.flaps for airfoil in distinct])
    count = max(len(blends), len(distinct)) * len(reynolds) * len(flaps)
    if count > MAX_TABLES:
        found = f"the panels need {count} polar tables, over the limit of {MAX_TABLES}"
        raise MeshError(found, "Use fewer panels, flap angles or Reynolds numbers.")

    own = np.array([airfoil.tabulate(reynolds, flaps) for airfoil in distinct])
    coefficients = np.tensordot(blends / blends.sum(axis=1, keepdims=True), own, 1)
    cl = coefficients[..., CL]
    above, upper_stall = _attached_lift(cl[..., _ATTACHED:])
    below, lower_stall = _attached_lift(-cl[..., _ATTACHED::-1])
    lost = np.concatenate([-below[..., :0:-1], above], axis=-1) - cl

    ranges = np.array([airfoil.alpha_range for airfoil in distinct])
    used = weights > 1e-6
    low = np.where(used, ranges[:, 0], -np.inf).max(axis=1)
    high = np.where(used, ranges[:, 1], np.inf).min(axis=1)
    return PanelTables(
        values=np.concatenate([coefficients, (lost * _FORWARD)[..., None]], axis=-1),
        stall_range=ALPHA_GRID[_ATTACHED + np.stack([-lower_stall, upper_stall], axis=-1)],
        reynolds=reynolds,
        flaps=flaps,
        blend=blend,
        alpha_range=np.column_stack([low, high]),
        steepest_loss=-np.diff(cl).min(axis=(1, 2, 3))[blend] / ALPHA_STEP,
    )


def _attached_lift(cl: Floats) -> tuple[Floats, Ints]:
    """Along the last axis: the most that cl has reached before the stall, and the stall's index."""
    highest = np.maximum.accumulate(cl, axis=-1)
    separated = np.logical_or.accumulate(highest - cl > _STALL_DROP, axis=-1)
    attached = np.where(separated, -np.inf, cl)
    return np.maximum.accumulate(attached, axis=-1), attached.argmax(axis=-1)


def _union(grids: list[Floats]) -> Floats:
    """The knots of those airfoils that vary along this axis."""
    return np.unique(np.concatenate([grid for grid in grids if len(grid) > 1] or grids[:1]))
