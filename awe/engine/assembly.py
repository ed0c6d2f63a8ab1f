"""The one assembler: the residual of the equations of motion, and its tangent matrix.

Inertia is a load like any other, so the residual is the sum of all loads on each block.
"""

from typing import Any

from awe.engine import mat3
from awe.engine.kinematics import move_nodes
from awe.engine.layout import HINGED, RIDER, SCALAR, Arrays, Task
from awe.symbolic import vec3
from awe.symbolic.jit import jitable
from awe.symbolic.routine import call_address, run

_LOCKED_DIAGONAL = 1e100


def assemble(pointer: Any, task: int, time: float) -> int:
    """Returns 0, or one more than the index of a coupling that failed."""
    arrays = pointer[0]
    if task == Task.ACCEPT or task == Task.REJECT:
        return _run_couplings(arrays, task, time)
    arrays.request[0].tangent = task == Task.TANGENT
    move_nodes(arrays, time)
    for k in range(len(arrays.nodes)):
        vec3.write(arrays.nodes[k].force, (0.0, 0.0, 0.0))
    if task == Task.TANGENT:
        _clear(arrays.matrix)
    status = 0 if task == Task.OBSERVE else _run_couplings(arrays, task, time)
    _run_laws(arrays, task)
    _fold_forces(arrays, task)
    if task == Task.TANGENT:
        _fold_matrix(arrays)
    _collect(arrays, task)
    return status


@jitable
def _clear(matrix: Any) -> None:
    for k in range(matrix.size):
        matrix.flat[k] = 0.0


@jitable
def _run_couplings(arrays: Arrays, task: int, time: float) -> int:
    for k in range(len(arrays.couplings)):
        if run(arrays.couplings[k], task, time) != 0:
            return k + 1
    return 0


@jitable
def _run_laws(arrays: Arrays, task: int) -> None:
    shared = arrays.nodes.ctypes.data, arrays.matrix.ctypes.data, arrays.request.ctypes.data
    for k in range(len(arrays.tables)):
        table = arrays.tables[k]
        if table.reports if task == Task.OBSERVE else table.loads:
            call_address(table.kernel, (table.count, table.index, table.values) + shared)


@jitable
def _fold_forces(arrays: Arrays, task: int) -> None:
    """Pass the load on each carried node to its parents, children first."""
    nodes, links = arrays.nodes, arrays.links
    for k in range(len(arrays.carriers) - 1, -1, -1):
        carrier = arrays.carriers[k]
        force = vec3.read(nodes[carrier.node].force)
        for j in range(carrier.first_link, carrier.end_link):
            total = nodes[links[j].parent].force
            jacobian = mat3.read(links[j].jacobian)
            vec3.write(total, mat3.add_rows(vec3.read(total), 1.0, force, jacobian))
        if task != Task.TANGENT:
            vec3.write(carrier.last_force, force)
        elif carrier.kind == RIDER or carrier.kind == HINGED:
            _add_lever_stiffness(arrays, carrier, force)


@jitable
def _add_lever_stiffness(arrays: Arrays, carrier: Any, force: vec3.Vec3) -> None:
    """A force's torque changes as its lever arm turns, and a torque's work as its hinge turns."""
    request = arrays.request[0]
    force = vec3.add_scaled(force, request.lag, vec3.sub(vec3.read(carrier.last_force), force))
    lever = mat3.read(arrays.links[carrier.first_link + 1].jacobian)
    left, right = mat3.skew(force), lever
    if carrier.kind == HINGED:
        left, right = mat3.transpose(lever), mat3.skew(vec3.scale(-1.0, force))
    slot = arrays.matrix[carrier.spin_slot]
    mat3.write(slot, mat3.add_product(mat3.read(slot), request.pos, left, right))


@jitable
def _fold_matrix(arrays: Arrays) -> None:
    for k in range(len(arrays.folds)):
        fold = arrays.folds[k]
        left = mat3.read(arrays.matrix[fold.source])
        right = mat3.read(arrays.links[fold.link].jacobian)
        if fold.from_left:
            left, right = mat3.transpose(right), left
        target = arrays.matrix[fold.target]
        mat3.write(target, mat3.add_product(mat3.read(target), 1.0, left, right))


@jitable
def _collect(arrays: Arrays, task: int) -> None:
    for k in range(len(arrays.blocks)):
        block = arrays.blocks[k]
        vec3.write(block.residual, vec3.read(arrays.nodes[block.node].force))
        if block.locked:
            vec3.write(block.residual, (0.0, 0.0, 0.0))
        if task == Task.TANGENT:
            for axis in range(3):
                if block.locked:
                    arrays.matrix[k, axis, axis] = _LOCKED_DIAGONAL
                elif block.kind == SCALAR and axis > 0:
                    arrays.matrix[k, axis, axis] = arrays.matrix[k, 0, 0]
