"""The settled start: each tethered wing's shape relaxes under load while its pose is held.

Published kites are drawn far from their rest lengths, and let go as drawn they often stall. So
the rest lengths ease from drawn to real under heavy damping, which then fades.
"""

import logging
import math
from dataclasses import replace

import numpy as np

from awe.core.rotations import unit
from awe.engine.machine import Machine
from awe.engine.model import Drive, State
from awe.laws.bodies import spin_damping
from awe.laws.points import heading_spring, plane_spring, world_damping
from awe.solvers.stepper import Stepper
from awe.solvers.tableaus import ESDIRK3
from awe.structure.lower import lower
from awe.structure.lower_bodies import all_bodies
from awe.structure.lowering import Lowering
from awe.structure.parts import Wing
from awe.structure.system import SystemStructure
from awe.symbolic.law import Law

_EASING_TIME = 2.0
_PHASES = ((3.0, 50.0), (2.0, 15.0), (4.0, 5.0), (8.0, 2.0))
"""Each a duration, and a damping rate in 1/s."""
_HOLD_RATE = 300.0
"""The natural frequency, in rad/s, of a wing on the springs that hold its pose."""
_TOLERANCE = 3e-3
_FALLEN = 0.9
"""A wing that sinks to this share of its distance is not being carried."""


def settle(system: SystemStructure, placed: State) -> State:
    """The placed state with its shape relaxed; or as it is, where the wind carries no wing."""
    lowering = lower(system, easing=Drive("easing", "", (0, 1), math.inf))
    dampers = _add_dampers(lowering)
    for wing in system.wings.values():
        _hold_pose(lowering, wing)
    model, start = lowering.builder.build()
    machine = Machine(replace(model, floors=[]), start, _TOLERANCE)
    _bring_to_rest(machine, lowering)
    machine.command([drive.name for drive in model.drives].index("easing"), 0, 0, _EASING_TIME)
    full = {law: machine.rows[law]["damping"][rows].copy() for law, rows in dampers.items()}
    stepper = Stepper(machine, 0.0, ESDIRK3, _TOLERANCE)
    for duration, rate in _PHASES:
        for law, rows in dampers.items():
            machine.rows[law]["damping"][rows] = rate * full[law]
        stepper.restart()
        stepper.advance(stepper.time + duration)
        if fallen := [w.name for w in system.wings.values() if _has_fallen(machine, lowering, w)]:
            logging.getLogger("awe").warning(
                "The wind does not carry wing %r where it is placed, so it starts as placed.",
                fallen[0],
            )
            return placed
    circulation = {name: value for name, value in machine.held.items() if "circulation" in name}
    return replace(placed, Q=machine.Q, held=placed.held | circulation)


def _add_dampers(lowering: Lowering) -> dict[Law, list[int]]:
    """Dampers for a rate of 1/s on everything that moves. Returns their rows."""
    add = lowering.builder.add
    rows: dict[Law, list[int]] = {}
    masses = [
        (lowering.points[point.name], point.mass)
        for point in lowering.system.points.values()
        if point.type == "DYNAMIC"
    ]
    for name, frame in lowering.principal_frames.items():
        body = all_bodies(lowering)[name]
        masses.append((frame.origin, body.mass))
        damping = np.full(3, body.inertia_principal.max())
        rows.setdefault(spin_damping, []).append(add(spin_damping, "", body=frame, damping=damping))
    for node, mass in masses:
        row = add(world_damping, "", point=node, damping=np.full(3, mass))
        rows.setdefault(world_damping, []).append(row)
    return rows


def _hold_pose(lowering: Lowering, wing: Wing) -> None:
    """Keep the origin on its radial and the nose on its heading. Pitch and roll are free."""
    offset_w = wing.pos_w - wing.base_w
    if wing.static or not offset_w.any():
        return
    builder, frame = lowering.builder, lowering.frames[wing.name]
    radial_w, rate_squared = unit(offset_w), _HOLD_RATE**2
    _, _, (_, *across_w) = np.linalg.svd([radial_w])
    for normal_w in across_w:
        builder.add(
            plane_spring,
            wing.name,
            point=frame.origin,
            normal=normal_w,
            level=normal_w @ wing.pos_w,
            stiffness=wing.mass * rate_squared,
        )
    if wing.rigid:
        tips = (builder.rider(frame, axis) for axis in np.eye(3)[1:])
        y_line, z_line = (builder.blend({tip: 1, frame.origin: -1}) for tip in tips)
    else:
        assert wing.y_ref_points and wing.z_ref_points
        y_line, z_line = (lowering.difference(*e) for e in (wing.y_ref_points, wing.z_ref_points))
    builder.add(
        heading_spring,
        wing.name,
        y_line=y_line,
        z_line=z_line,
        normal=np.cross(wing.R_b_to_w[:, 0], radial_w),
        stiffness=wing.inertia_principal.min() * rate_squared,
    )


def _bring_to_rest(machine: Machine, lowering: Lowering) -> None:
    """Stop everything, and let each node meet the air that it would meet at its start velocity."""
    airborne = machine.arrays.airborne
    airborne["drift_w"] = machine.nodes["vel"][airborne["node"]]
    machine.U = np.zeros_like(machine.U)
    drums = list(lowering.drums.values())
    machine.blocks["locked"][np.isin(machine.blocks["node"], drums)] = True
    for drive in np.flatnonzero(np.isin(machine.drives["node"], drums)):
        machine.drives["start_value"][drive] = machine.drives["end_value"][drive] = 0


def _has_fallen(machine: Machine, lowering: Lowering, wing: Wing) -> bool:
    frame = lowering.frames[wing.name]
    offset_w = machine.nodes["pos"][frame.origin] - wing.base_w
    upright = machine.nodes["rot"][frame.spin][:, 2] @ wing.R_b_to_w[:, 2] > 0.5
    return not upright or np.linalg.norm(offset_w) < _FALLEN * np.linalg.norm(
        wing.pos_w - wing.base_w
    )
