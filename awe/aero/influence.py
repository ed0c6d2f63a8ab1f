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
            _induce(lattice, receiver, first, end, vec3.unit(flow))
        first = end


@jitable
def _induce(lattice: Lattice, receiver: int, first: int, end: int, wake: Vec3) -> None:
    """The influence on one panel of one surface, whose panels are `first` to `end`."""
    le, te, panel = lattice.le, lattice.te, lattice.panels[receiver]
    chordwise, normal = vec3.read(panel.chordwise), vec3.read(panel.normal)
    a, b = panel.edge, panel.edge + 1
    nose = along_chord(vec3.read(le[a]), vec3.read(le[b]), panel.place)
    tail = along_chord(vec3.read(te[a]), vec3.read(te[b]), panel.place)
    centre = along_chord(nose, tail, 0.25)
    point = centre if panel.is_lifting_line else along_chord(nose, tail, 0.75)

    is_own = first <= receiver < end
    sight = 0.0 if panel.is_strip else _BIOT_SAVART
    bound_sight = 0.0 if is_own and panel.is_lifting_line else 1.0
    between_legs = panel.chord * panel.width / vec3.norm(vec3.sub(tail, nose))
    leg_core = _LEG_CORE * between_legs
    far_core = leg_core**2

    to_edge = lattice.panels[first].edge - first
    last_ray = last_leg = last_far = (0.0, 0.0, 0.0)
    last_distance = 0.0
    for k in range(first, end + 1):
        trailing = vec3.read(te[k + to_edge])
        quarter = along_chord(vec3.read(le[k + to_edge]), trailing, 0.25)
        ray, tail_ray = vec3.sub(point, quarter), vec3.sub(point, trailing)
        distance, tail_distance = vec3.norm(ray), vec3.norm(tail_ray)
        core = leg_core if is_own else _SHEET_CORE * lattice.panels[min(k, end - 1)].width
        leg = vec3.add(
            _segment(ray, distance, tail_ray, tail_distance, core),
            _to_infinity(tail_ray, tail_distance, wake, core),
        )
        beside = vec3.cross(wake, vec3.sub(centre, quarter))
        far = vec3.scale(1 / max(vec3.dot(beside, beside), far_core), beside)
        if k > first:
            bound = _segment(ray, distance, last_ray, last_distance, _BOUND_CORE * panel.chord)
            near = vec3.add_scaled(vec3.sub(last_leg, leg), bound_sight, bound)
            turning = vec3.sub(last_far, far)
            if k - 1 == receiver and not panel.is_lifting_line:
                # The section's polar already holds the flow of an endless bound vortex.
                arm = vec3.cross(vec3.read(panel.spanwise), vec3.sub(point, centre))
                near = vec3.add_scaled(near, -2 / (vec3.dot(arm, arm) + 1e-30), arm)
            # Far-wake theory cannot say which of two surfaces pays for their interference.
            if not (is_own and panel.turns_with_far_wake):
                turning = near
            lattice.influence[INDUCED_C, receiver, k - 1] = sight * vec3.dot(near, chordwise)
            lattice.influence[INDUCED_N, receiver, k - 1] = sight * vec3.dot(near, normal)
            lattice.influence[WAKE_C, receiver, k - 1] = sight * vec3.dot(turning, chordwise)
            lattice.influence[WAKE_N, receiver, k - 1] = sight * vec3.dot(turning, normal)
        last_ray, last_distance, last_leg, last_far = ray, distance, leg, far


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
