"""Where a structure that is meant to be symmetric is not."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from awe.core.arrays import Floats, Ints
from awe.core.rotations import unit

if TYPE_CHECKING:
    from awe.structure.system import SystemStructure

_TWIN_REACH = 0.05
_POSITION_TOLERANCE = 1e-3
_VALUE_TOLERANCE = 2e-3
_MEANT_SYMMETRIC = 0.7
_SMALL = 1000


class Mismatch(NamedTuple):
    block: str
    name: str
    size: float
    text: str


def mismatches(system: "SystemStructure") -> list[Mismatch]:
    """Points and segments that differ from their mirror twins, the worst first.

    Empty unless most points have a twin. Tethers are left out, and with them the ground.
    """
    on_tethers = {name for tether in system.tethers.values() for name in tether.points[:-1]}
    names = [name for name in system.points if name not in on_tethers]
    if len(names) < 4 or len(system.wings) > 1:
        return []
    positions = np.array([system.points[name].pos_cad for name in names])
    centre, normal = _plane(system, positions)
    sideways = (positions - centre) @ normal
    span = np.ptp(sideways)
    gaps, nearest = _nearest(positions, positions - 2 * np.outer(sideways, normal))
    paired = (gaps <= _TWIN_REACH * span) & (nearest[nearest] == np.arange(len(names)))
    if not span or paired.mean() < _MEANT_SYMMETRIC:
        return []
    twins = {names[k]: names[nearest[k]] for k in np.flatnonzero(paired)}
    found = list(_unequal_segments(system, twins))
    for k, name in enumerate(names):
        twin = names[nearest[k]]
        if not paired[k]:
            found.append(Mismatch("points", name, 1, f"point {name!r} has no twin"))
        elif k <= nearest[k] and gaps[k] > _POSITION_TOLERANCE * span:
            text = f"points {name!r} and {twin!r} miss each other's image by {gaps[k]:.3g} m"
            if name == twin:
                text = f"point {name!r} lies {gaps[k] / 2:.3g} m off the middle"
            found.append(Mismatch("points", name, gaps[k] / span, text))
        elif k < nearest[k]:
            found += _unequal(system, "points", name, twin, {"extra_mass": "kg", "area": "m²"})
    return sorted(found, key=lambda mismatch: -mismatch.size)


def _plane(system: "SystemStructure", positions: Floats) -> tuple[Floats, Floats]:
    """From a wing's own chords, since its reference points need not lie in that plane."""
    wing = next(iter(system.wings.values()), None)
    if wing and len(wing.chords) > 1:
        chords = np.array([[system.points[end].pos_cad for end in chord] for chord in wing.chords])
        half = len(chords) // 2
        across = (chords[:half] - chords[: -half - 1 : -1]).sum(axis=(0, 1))
        if across.any():
            return chords.mean(axis=(0, 1)), unit(across)
    return positions.mean(axis=0), wing.R_b_to_c[:, 1] if wing else np.array([0.0, 1, 0])


def _nearest(positions: Floats, images: Floats) -> tuple[Floats, Ints]:
    if len(positions) > _SMALL:  # SciPy takes longer to import than a kite takes to compare
        from scipy.spatial import KDTree

        return KDTree(positions).query(images)
    distances = np.linalg.norm(images[:, None] - positions, axis=2)
    return distances.min(axis=1), distances.argmin(axis=1)


def _unequal_segments(system: "SystemStructure", twins: dict[str, str]) -> Iterator[Mismatch]:
    by_ends = {frozenset((s.point_i, s.point_j)): name for name, s in system.segments.items()}
    driven = {name for actuator in system.actuators.values() for name in actuator.gains}
    units = {"l0": "m", "diameter": "m", "unit_stiffness": "N"}
    compared = set()
    for ends, name in by_ends.items():
        if ends <= twins.keys() and name not in compared:
            twin = by_ends.get(frozenset(twins[end] for end in ends))
            compared.add(twin)
            if twin is None:
                yield Mismatch("segments", name, 1, f"segment {name!r} has no twin")
            elif not {name, twin} & driven:
                yield from _unequal(system, "segments", name, twin, units)[:1]


def _unequal(
    system: "SystemStructure", block: str, name: str, twin: str, units: dict[str, str]
) -> list[Mismatch]:
    found = []
    for key, symbol in units.items():
        a, b = (getattr(getattr(system, block)[part], key) for part in (name, twin))
        if abs(a - b) > _VALUE_TOLERANCE * max(a, b):
            text = f"{block} {name!r} and {twin!r} differ in {key}: {a:.5g} and {b:.5g} {symbol}"
            found.append(Mismatch(block, name, abs(a - b) / max(a, b), text))
    return found
