"""Mass, centre of mass and inertia, and how mass is lumped on points."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from awe.core.arrays import Floats
from awe.core.errors import Problem
from awe.core.rotations import matrix_of
from awe.spec.bodies import Body, Carrier, Wing
from awe.structure import parts
from awe.structure.blueprint import Blueprint


@dataclass(frozen=True, eq=False)
class MassProperties:
    mass: float
    com: Floats
    inertia: Floats
    """About `com`."""


def inertia_from_spread(second_moment: Floats) -> Floats:
    """The inertia tensor that goes with the integral of r rᵀ dm."""
    return np.trace(second_moment) * np.eye(3) - second_moment


def of_points(masses: Floats, positions: Floats) -> MassProperties:
    """Massless points still have a centre: their mean."""
    total = float(masses.sum())
    com = masses @ positions / total if total else positions.sum(axis=0) / max(len(masses), 1)
    arms = positions - com
    return MassProperties(total, com, inertia_from_spread((masses * arms.T) @ arms))


def combined(*pieces: MassProperties) -> MassProperties:
    centres = of_points(np.array([p.mass for p in pieces]), np.array([p.com for p in pieces]))
    inertia = centres.inertia + sum(piece.inertia for piece in pieces)
    return MassProperties(centres.mass, centres.com, inertia)


def of_triangles(corners: Floats, solid: bool) -> MassProperties:
    """Of a shell or a closed solid of unit density, exactly. `corners` is (triangles, 3, 3)."""
    middle = corners.mean(axis=(0, 1))
    corners = corners - middle
    a, b, c = corners.transpose(1, 0, 2)
    if solid:  # tetrahedra from `middle`, signed so that what lies outside cancels
        sizes, vertices = np.einsum("ij,ij->i", a, np.cross(b, c)) / 6, 4
        sizes *= np.sign(sizes.sum())
    else:
        sizes, vertices = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2, 3
    sums = a + b + c
    size = float(sizes.sum())
    com = sizes @ sums / (vertices * size) if size else np.zeros(3)
    spread = sum((sizes * p.T) @ p for p in (a, b, c, sums)) / (vertices * (vertices + 1))
    return MassProperties(
        size, middle + com, inertia_from_spread(spread - size * np.outer(com, com))
    )


def spreads_over_points(carrier: Carrier) -> bool:
    """Whether its own mass is shared among its points, for want of any other place."""
    placed = carrier.com or carrier.inertia or (isinstance(carrier, Body) and carrier.pos)
    return not placed


def lumped_masses(plan: Blueprint, segments: Iterable[parts.Segment]) -> Floats:
    """By point: its own mass, its share of its wing's, and half of each line that ends on it."""
    masses = [point.extra_mass for point in plan.points.values()]
    for segment in segments:
        half = segment.mass_per_length * segment.l0 / 2
        masses[plan.node[segment.point_i]] += half
        masses[plan.node[segment.point_j]] += half
    for name, carrier in plan.carriers.items():
        if carrier.mass and spreads_over_points(carrier):
            for point in plan.members[name]:
                masses[plan.node[point]] += carrier.mass / len(plan.members[name])
    return np.array(masses, float)


def massless_points(plan: Blueprint, masses: Floats) -> Iterator[Problem]:
    for (name, point), mass in zip(plan.points.items(), masses, strict=True):
        if not mass and point.type != "STATIC" and not plan.carrier_of(name):
            yield Problem(
                point.source,
                f"{name!r} is free to move but has no mass",
                "Give it an 'extra_mass', attach a line with mass, or fix it to a body.",
            )


def mass_of_carrier(plan: Blueprint, carrier: Wing | Body, masses: Floats) -> MassProperties:
    """In the CAD frame: its own mass together with what is lumped on its points."""
    nodes = [plan.node[point] for point in plan.members[carrier.name]]
    positions = plan.pos_cad[nodes]
    points = of_points(masses[nodes], positions)
    if spreads_over_points(carrier):
        return points
    inertia = np.array(carrier.inertia or np.zeros((3, 3)))
    centre = carrier.com
    if isinstance(carrier, Body):
        R_b_to_c = matrix_of(carrier.Q_b_to_w)
        inertia, centre = R_b_to_c @ inertia @ R_b_to_c.T, centre or carrier.pos
    com = np.array(centre) if centre else of_points(np.ones(len(nodes)), positions).com
    own = MassProperties(carrier.mass or 0.0, com, inertia)
    return combined(own, points) if points.mass else own
