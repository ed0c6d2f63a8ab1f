"""The polar tables of a surface's panels, each a blend of the airfoils beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from awe.aero.airfoil import ALPHA_GRID, ALPHA_STEP, Airfoil
from awe.aero.spacing import MeshError
from awe.core.arrays import Floats, Ints

CL, CD, CM, LOST_LIFT = range(4)
"""The columns of a table. The lost lift is all that cl has fallen on the way from attached flow."""

_ATTACHED = int(np.searchsorted(ALPHA_GRID, np.radians(3.9)))
MAX_TABLES = 6000


@dataclass(frozen=True, eq=False)
class PanelTables:
    """Panels with the same blend of airfoils share their tables."""

    values: Floats
    """By blend, Reynolds number, flap angle, ALPHA_GRID and column."""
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
    falls = (-np.diff(coefficients[..., CL], prepend=coefficients[..., :1, CL])).clip(0)
    lost = falls.cumsum(axis=-1)
    lost -= lost[..., _ATTACHED, None]

    ranges = np.array([airfoil.alpha_range for airfoil in distinct])
    used = weights > 1e-6
    low = np.where(used, ranges[:, 0], -np.inf).max(axis=1)
    high = np.where(used, ranges[:, 1], np.inf).min(axis=1)
    return PanelTables(
        values=np.concatenate([coefficients, lost[..., None]], axis=-1),
        reynolds=reynolds,
        flaps=flaps,
        blend=blend,
        alpha_range=np.column_stack([low, high]),
        steepest_loss=falls.max(axis=(1, 2, 3))[blend] / ALPHA_STEP,
    )


def _union(grids: list[Floats]) -> Floats:
    """The knots of those airfoils that vary along this axis."""
    return np.unique(np.concatenate([grid for grid in grids if len(grid) > 1] or grids[:1]))
