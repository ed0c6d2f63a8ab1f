"""The velocity that each panel's horseshoe vortex induces at every panel.

A horseshoe is the bound vortex at quarter chord, and two legs that follow the chord to the
trailing edge and then the surface's mean inflow. Velocities are stored along the receiving
panel's axes, so they stay valid while the wing turns.
"""

import math
from typing import Any

from awe.aero.lattice import INDUCED_C, INDUCED_N, WAKE_C, WAKE_N, Lattice
from awe.aero.panel import along_chord
from awe.symbolic import vec3
from awe.symbolic.jit import jitable
from awe.symbolic.vec3 import Vec3

_BIOT_SAVART = 1 / (4 * math.pi)
# Cores are solid-body (Rankine), and too small to reach a panel's own control point.
_BOUND_CORE = 0.1  # of the chord
_LEG_CORE = 0.2  # of the distance between the panel's legs
_SHEET_CORE = 0.5  # of that distance, for another surface's legs: they then act as a smooth sheet
_JUNCTION = 1.0  # in chords: a tip this near may be joined on, so its leg must cancel the panel's


@jitable
def update_influence(lattice: Lattice) -> None:
    """Fill `influence` from the edges, the panels' axes and the inflow."""
    panels = lattice.panels
    first = 0
    while first < len(panels):
        end, flow = first, (0.0, 0.0, 0.0)
        while end < len(panels) and panels[end].surface == panels[first].surface:
            area = panels[end].chord * panels[end].width
            flow = vec3.add_scaled(flow, area, vec3.read(lattice.inflow[end]))
            end += 1
        for receiver in range(len(panels)):
            _from_surface(lattice, receiver, first, end, vec3.unit(flow))
        first = end


@jitable
def _from_surface(lattice: Lattice, receiver: int, first: int, end: int, wake: Vec3) -> None:
    """The influence on one panel of one surface, whose panels are `first` to `end`."""
    panel, rows = lattice.panels[receiver], lattice.influence[:, receiver]
    le_a, te_a = vec3.read(lattice.le[panel.edge]), vec3.read(lattice.te[panel.edge])
    le_b, te_b = vec3.read(lattice.le[panel.edge + 1]), vec3.read(lattice.te[panel.edge + 1])
    nose, tail = along_chord(le_a, le_b, panel.place), along_chord(te_a, te_b, panel.place)
    centre = along_chord(nose, tail, 0.25)
    point = centre if panel.is_lifting_line else along_chord(nose, tail, 0.75)
    between_legs = panel.chord * panel.width / vec3.norm(vec3.sub(tail, nose))
    core = _LEG_CORE * between_legs
    is_own = first <= receiver < end

    # Far-wake theory cannot say which of two surfaces pays for their interference, so another
    # surface turns the force by its flow at the bound vortex. The sum is the same (Munk).
    _horseshoes(lattice, receiver, first, end, point, wake, core, INDUCED_C)
    if is_own and panel.turns_with_far_wake:
        _far_wake(lattice, receiver, first, end, centre, wake, core)
    elif panel.turns_with_far_wake:
        _horseshoes(lattice, receiver, first, end, centre, wake, core, WAKE_C)
    if is_own and not panel.is_lifting_line:
        # The section's polar already holds the flow of an endless bound vortex.
        arm = vec3.cross(vec3.read(panel.spanwise), vec3.sub(point, centre))
        endless = vec3.scale(2 * _BIOT_SAVART / (vec3.dot(arm, arm) + 1e-30), arm)
        rows[INDUCED_C, receiver] -= vec3.dot(endless, vec3.read(panel.chordwise))
        rows[INDUCED_N, receiver] -= vec3.dot(endless, vec3.read(panel.normal))

    # A sliver that lies along the flow and is warped has no plane in which to meet the flow.
    twist = vec3.sub(vec3.sub(te_a, le_a), vec3.sub(te_b, le_b))
    warp = 0.5 * vec3.norm(vec3.cross(twist, vec3.unit(vec3.sub(tail, nose))))
    flatness = between_legs**2 / (warp * panel.width)
    sight = 0.0 if panel.is_strip else 1 - 1 / (1 + flatness**4)
    for source in range(first, end):
        rows[INDUCED_C, source] *= sight
        rows[INDUCED_N, source] *= sight
        if panel.is_strip or not panel.turns_with_far_wake:
            rows[WAKE_C, source] = rows[INDUCED_C, source]
            rows[WAKE_N, source] = rows[INDUCED_N, source]


@jitable
def _horseshoes(
    lattice: Lattice,
    receiver: int,
    first: int,
    end: int,
    point: Vec3,
    wake: Vec3,
    own_core: float,
    kind: int,
) -> None:
    panel, to_edge = lattice.panels[receiver], lattice.panels[first].edge - first
    chordwise = vec3.scale(_BIOT_SAVART, vec3.read(panel.chordwise))
    normal = vec3.scale(_BIOT_SAVART, vec3.read(panel.normal))
    is_own = first <= receiver < end
    bound_share = 0.0 if is_own and panel.is_lifting_line else 1.0
    last_ray = last_leg = (0.0, 0.0, 0.0)
    last_distance = 0.0
    for k in range(first, end + 1):
        trailing = vec3.read(lattice.te[k + to_edge])
        ray = vec3.sub(point, _quarter_chord(lattice, k + to_edge))
        tail_ray = vec3.sub(point, trailing)
        distance, tail_distance = vec3.norm(ray), vec3.norm(tail_ray)
        core = own_core if is_own else _SHEET_CORE * lattice.panels[min(k, end - 1)].width
        if not is_own and (k == first or k == end):
            core = own_core if distance < _JUNCTION * panel.chord else core
        leg = vec3.add(
            _segment(ray, distance, tail_ray, tail_distance, core),
            _to_infinity(tail_ray, tail_distance, wake, core),
        )
        if k > first:
            bound = _segment(ray, distance, last_ray, last_distance, _BOUND_CORE * panel.chord)
            velocity = vec3.add_scaled(vec3.sub(last_leg, leg), bound_share, bound)
            lattice.influence[kind, receiver, k - 1] = vec3.dot(velocity, chordwise)
            lattice.influence[kind + 1, receiver, k - 1] = vec3.dot(velocity, normal)
        last_ray, last_distance, last_leg = ray, distance, leg


@jitable
def _far_wake(
    lattice: Lattice, receiver: int, first: int, end: int, centre: Vec3, wake: Vec3, core: float
) -> None:
    """Half the velocity in the Trefftz plane: each leg as if it began abreast of the panel."""
    panel, to_edge = lattice.panels[receiver], lattice.panels[first].edge - first
    chordwise = vec3.scale(_BIOT_SAVART, vec3.read(panel.chordwise))
    normal = vec3.scale(_BIOT_SAVART, vec3.read(panel.normal))
    last = (0.0, 0.0, 0.0)
    for k in range(first, end + 1):
        quarter = _quarter_chord(lattice, k + to_edge)
        if k == first or k == end:
            tip = lattice.panels[min(k, end - 1)]
            inboard = _quarter_chord(lattice, k + to_edge + (1 if k == first else -1))
            quarter = along_chord(quarter, inboard, tip.tip_inset)
        beside = vec3.cross(wake, vec3.sub(centre, quarter))
        leg = vec3.scale(1 / max(vec3.dot(beside, beside), core * core + 1e-60), beside)
        if k > first:
            lattice.influence[WAKE_C, receiver, k - 1] = vec3.dot(vec3.sub(last, leg), chordwise)
            lattice.influence[WAKE_N, receiver, k - 1] = vec3.dot(vec3.sub(last, leg), normal)
        last = leg


@jitable
def _quarter_chord(lattice: Lattice, edge: int) -> Vec3:
    return along_chord(vec3.read(lattice.le[edge]), vec3.read(lattice.te[edge]), 0.25)


@jitable
def _segment(start: Vec3, from_start: Any, end: Vec3, from_end: Any, core: Any) -> Vec3:
    """4 pi times the velocity of a unit vortex, given the rays from its ends and their lengths."""
    along, product = vec3.sub(start, end), from_start * from_end
    spread = product * (product + vec3.dot(start, end))
    least = 0.5 * core * core * vec3.dot(along, along) + 1e-60
    return vec3.scale((from_start + from_end) / max(spread, least), vec3.cross(start, end))


@jitable
def _to_infinity(ray: Vec3, distance: Any, direction: Vec3, core: Any) -> Vec3:
    spread = distance * (distance - vec3.dot(direction, ray))
    return vec3.scale(1 / max(spread, 0.5 * core * core + 1e-60), vec3.cross(direction, ray))
