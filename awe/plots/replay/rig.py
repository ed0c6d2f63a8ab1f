"""What a replay draws, as vertices that ride on the points and bodies of a Motion."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from awe.core.arrays import Floats
from awe.plots.replay.motion import Motion
from awe.plots.tree import Skeleton
from awe.spec.frames import Shape
from awe.structure.parts import Body, Wing
from awe.structure.system import SystemStructure

Colour = tuple[float, ...]

_CANOPY, _SOLID = (0.36, 0.66, 0.89, 0.8), (0.68, 0.72, 0.76, 1.0)
_MOST_MESH_TRIANGLES = 4000
_ROUND_SECTIONS = 12
_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_UNIT_BOX = np.array(list(np.ndindex(2, 2, 2)))[np.array(_BOX_FACES)] - 0.5


class Rig:
    """A vertex lies at its anchor, plus its offset turned as its carrier is.

    The first vertices are the anchors themselves. Without a system there are only those, and
    the lines between them.
    """

    def __init__(self, motion: Motion, system: SystemStructure | None) -> None:
        self._motion = motion
        self.point = {name: k for k, name in enumerate(motion.points)}
        self._body: dict[str | None, int] = {n: k for k, n in enumerate([*motion.bodies, None])}
        self.anchors = list(range(motion.pos_w.shape[1]))
        self.carriers = [self._body[None]] * len(self.anchors)
        self.offsets_b = [np.zeros(3)] * len(self.anchors)
        self.lines = [[self.point[end] for end in ends] for ends in motion.lines.values()]
        self.struts: list[list[int]] = []
        """Links, beams and leading edges."""
        self.faces: list[list[int]] = []
        """Four corners each. A triangle repeats its last."""
        self.colours: list[Colour] = []
        self.fixed: list[int] = []
        self.has_boxes = False
        """Whether a body has no shape, so that the box of its inertia stands for it."""
        self.members: dict[str | None, list[int]] = defaultdict(list)
        """By body: the vertices that show it."""
        if system:
            self._dress(system)

    def origin(self, body: str | None) -> int:
        return len(self.point) + self._body[body]

    def rider(self, body: str | None, offset_b: Floats, anchor: int | None = None) -> int:
        """A new vertex that turns with `body`."""
        self.anchors.append(self.origin(body) if anchor is None else anchor)
        self.carriers.append(self._body[body])
        self.offsets_b.append(offset_b)
        return len(self.anchors) - 1

    def vertices_w(self, samples: Any) -> Floats:
        """(sample, vertex, xyz)."""
        pos_w, R_b_to_w = self._motion.pos_w[samples], self._motion.R_b_to_w[samples]
        arms_w = np.einsum("tvij,vj->tvi", R_b_to_w[:, self.carriers], np.array(self.offsets_b))
        return pos_w[:, self.anchors] + arms_w

    def _dress(self, system: SystemStructure) -> None:
        bodies = {name: body for name, body in system.carriers.items() if name in self._body}
        points = {name: point for name, point in system.points.items() if name in self.point}
        self.fixed = [self.point[name] for name, point in points.items() if point.type == "STATIC"]

        def in_body(name: str | None, places_w: Floats) -> Floats:
            return (places_w - bodies[name].pos_w) @ bodies[name].R_b_to_w if name else places_w

        for wing in system.wings.values():
            if wing.name in bodies and points.keys() >= set(wing.points):
                self._canopy(system, wing)
        skeleton = Skeleton.of(system)
        for shape, place in skeleton.shapes:
            if shape.body in self._body:
                corners_w = _corners(shape) @ place[:3, :3].T + place[:3, 3]
                self._solid(shape.body, in_body(shape.body, corners_w), shape.color or _SOLID)
        meshes = system.provenance.triangles
        for name in (name for name in meshes if name in bodies and not self.members[name]):
            corners_cad = _simplified(meshes[name], _MOST_MESH_TRIANGLES // len(meshes))
            self._solid(name, (corners_cad - bodies[name].pos_cad) @ bodies[name].R_b_to_c, _SOLID)
        for name, body in bodies.items():
            if body.rigid and body.mass and not self.members[name]:
                opacity = 0.6 if name in skeleton.pivots_w else 1  # so that its links show
                self._solid(name, _box_of_equal_inertia(body), (*_SOLID[:3], opacity))
                self.has_boxes = True
        for name, *ends_w in skeleton.links_w:
            if name in bodies:
                self._strut(
                    name, [self.rider(name, end) for end in in_body(name, np.array(ends_w))]
                )
        places: dict[tuple, int] = {(None, name): k for name, k in self.point.items()}
        places |= {(name, None): self.origin(name) for name in bodies}
        for span in system.blueprint.spec.spans:
            ends = (span.body_a, span.point_a), (span.body_b, span.point_b)
            if places.keys() >= set(ends):
                self._strut(None, [places[end] for end in ends])
        for name, body in bodies.items():
            self.members[name] += [self.point[point] for point in body.points if point in points]

    def _canopy(self, system: SystemStructure, wing: Wing) -> None:
        """A particle wing's panels lie between its chords, and others keep their drawn shape."""
        surfaces = wing.surface_b.with_companions if wing.surface_b else ()
        riding = [surface for surface in surfaces if wing.rigid or surface.point]
        if not riding or len(riding) < len(surfaces):
            self._strip(wing, [[self.point[end] for end in chord] for chord in wing.chords])
        for surface in riding:
            anchor, chords_b = None, np.stack([surface.le, surface.te], axis=1)
            if surface.point:
                anchor = self.point[surface.point]
                chords_b -= (system.points[surface.point].pos_cad - wing.pos_cad) @ wing.R_b_to_c
            self._strip(wing, [[self.rider(wing.name, e, anchor) for e in c] for c in chords_b])

    def _strip(self, wing: Wing, chords: Iterable[list[int]]) -> None:
        for (le_a, te_a), (le_b, te_b) in pairwise(chords):
            self._face(wing.name, [le_a, te_a, te_b, le_b], _CANOPY)
            self._strut(wing.name, [le_a, le_b])

    def _solid(self, body: str | None, corners_b: Floats, colour: Colour) -> None:
        distinct_b, index = np.unique(corners_b.reshape(-1, 3), axis=0, return_inverse=True)
        vertices = np.array([self.rider(body, corner) for corner in distinct_b])
        for face in vertices[index].reshape(corners_b.shape[:2]).tolist():
            self._face(body, [*face, face[-1]][:4], colour)

    def _face(self, body: str | None, corners: list[int], colour: Colour) -> None:
        self.faces.append(corners)
        self.colours.append(colour)
        self.members[body] += corners

    def _strut(self, body: str | None, ends: list[int]) -> None:
        self.struts.append(ends)
        self.members[body] += ends


def _corners(shape: Shape) -> Floats:
    """(face, corner, xyz) in the shape's own frame."""
    if shape.type == "box":
        return _UNIT_BOX * shape.size
    radius, half = shape.size[0], (*shape.size, 0)[1] / 2
    if shape.type == "cylinder":
        profile = [(0, -half), (radius, -half), (radius, half), (0, half)]
    else:
        cap = [(radius * np.cos(a), half + radius * np.sin(a)) for a in np.radians([0, 30, 60, 90])]
        profile = [(out, -up) for out, up in cap[::-1]] + cap
    around = np.linspace(0, 2 * np.pi, _ROUND_SECTIONS + 1)
    grid = np.array([[(r * np.cos(a), r * np.sin(a), z) for a in around] for r, z in profile])
    quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    return quads.reshape(-1, 4, 3)


def _simplified(triangles: Floats, most: int) -> Floats:
    """At most `most` triangles, by merging the corners in each cell of ever coarser grids."""
    kept, cell = triangles, np.ptp(triangles, axis=(0, 1)).max() / 128
    while len(kept) > max(most, 12):
        kept, cell = np.round(triangles / cell) * cell, 1.4 * cell
        kept = np.unique(kept[(kept != np.roll(kept, 1, axis=1)).any(axis=2).all(axis=1)], axis=0)
    return kept


def _box_of_equal_inertia(body: Body) -> Floats:
    moments = body.inertia_principal
    edges = np.sqrt((6 * (moments.sum() - 2 * moments) / body.mass).clip(0))
    return body.com_offset_b + (_UNIT_BOX * edges) @ body.R_b_to_p
