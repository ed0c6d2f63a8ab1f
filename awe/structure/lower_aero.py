"""Lower each wing's panels onto the points that carry them."""

from collections.abc import Iterator

import numpy as np

from awe.aero.flight import VortexCoupling
from awe.aero.lattice import make_lattice
from awe.aero.surface import Surface
from awe.core.arrays import Floats
from awe.laws.panel import vortex_panel
from awe.structure.lowering import Lowering
from awe.structure.parts import Wing

Carried = tuple[list[int], Floats]
"""A panel's four nodes, and the weights of the last three in each of its corners."""


def lower_aerodynamics(lowering: Lowering) -> None:
    if not lowering.builder.air["density"].any():
        return
    surfaces: list[Surface] = []
    for wing in lowering.system.wings.values():
        if wing.surface_b is not None:
            surfaces += wing.surface_b.with_companions
            _lower_panels(lowering, wing, wing.surface_b)
    if surfaces:
        lowering.builder.couplings.append(VortexCoupling(vortex_panel, tuple(surfaces)))


def _lower_panels(lowering: Lowering, wing: Wing, surface: Surface) -> None:
    carry = _on_rigid_wing if wing.rigid else _on_particle_wing
    places = make_lattice(surface.with_companions).panels["place"]
    for (nodes, corners), place in zip(carry(lowering, wing, surface), places, strict=True):
        le_a, te_a, le_b, te_b = corners
        lowering.builder.add(
            vortex_panel,
            wing.name,
            **dict(zip(vortex_panel.ports, nodes, strict=True)),
            le_a=le_a,
            te_a=te_a,
            le_b=le_b,
            te_b=te_b,
            control=((1 - place) * (le_a + 3 * te_a) + place * (le_b + 3 * te_b)) / 4,
            scale=wing.aero_scale,
        )


def _on_rigid_wing(lowering: Lowering, wing: Wing, surface: Surface) -> Iterator[Carried]:
    """On a point of the wing and the tips of its unit axes, weights are body coordinates."""
    centre_b = surface.le.mean(axis=0)
    frame = lowering.frames[wing.name]
    nodes = [lowering.builder.rider(frame, centre_b + axis) for axis in np.eye(4, 3, -1)]
    for part in surface.with_companions:
        le, te = part.le - centre_b, part.te - centre_b
        for k in range(part.panels):
            yield nodes, np.array([le[k], te[k], le[k + 1], te[k + 1]])


def _on_particle_wing(lowering: Lowering, wing: Wing, surface: Surface) -> Iterator[Carried]:
    """On the leading and trailing edge points of the two chords on either side."""
    places = surface.bay + surface.fraction
    for k in range(surface.panels):
        bay = surface.bay[k]
        nodes = [lowering.points[name] for chord in wing.chords[bay : bay + 2] for name in chord]
        a, b = places[k : k + 2] - bay
        yield nodes, np.array([[0, a, 0], [1 - a, 0, a], [0, b, 0], [1 - b, 0, b]])
