"""Check that craft start where they can be, and push the way that was meant."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from awe.core.errors import Problem, refuse
from awe.spec.bodies import Carrier, Wing
from awe.spec.craft import DEEPEST_START, Hull

if TYPE_CHECKING:
    from awe.structure.system import SystemStructure


def faces_aft(row: Carrier | None) -> bool:
    """Whether its body x runs to its tail, as that of a wing does."""
    return isinstance(row, Wing) and row.aero is not None


def check_craft(system: "SystemStructure") -> None:
    problems: list[Problem] = []
    for row in system.craft.values():
        if row.hull:
            problems += _hull_problems(system, row, row.hull)
        for part in row.thrusters if faces_aft(row) else ():
            if part.direction == (1, 0, 0):
                found = "this thruster would push along the wing's x axis, which runs to its tail"
                problems.append(Problem(part.source, found, "Write 'direction: [-1, 0, 0]'."))
    refuse(problems)


def _hull_problems(system: "SystemStructure", row: Carrier, hull: Hull) -> Iterator[Problem]:
    body, environment = system.carrier(row.name), system.environment
    (x, y, height), up_b = body.pos_w, body.R_b_to_w[2]
    if planet := environment.planet:
        height = math.hypot(x, y, height + planet.radius) - planet.radius
    if environment.floor is not None and not body.static:
        depth = environment.floor - height - hull.lowest(hull.feet_centre, up_b)
        if depth > DEEPEST_START:
            found = f"the hull of {row.name!r} starts {depth:.3g} m below the ground"
            lower = "a greater 'depth'" if environment.sea else "a 'sea' or a lower 'ground_level'"
            remedy = f"Raise it by that much, or give the environment {lower}."
            yield Problem(row.at("pos"), found, remedy)
    if environment.sea and hull.volume is None:
        found = f"the hull of {row.name!r} has no 'volume', so it sinks like a stone"
        if height + hull.lowest(hull.centroid, up_b) < environment.sea.level + DEEPEST_START:
            remedy = f"Give what it displaces: {math.prod(hull.size):.4g} is the whole box."
            yield Problem(hull.source, found, remedy)
        else:
            system.provenance.notice(f"If it meets the sea, {found}.")
