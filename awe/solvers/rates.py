"""A Machine as the first-order system that an explicit method wants: rates of [Q, U]."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from awe.core.arrays import Floats, Ints, Records
from awe.engine import coordinates
from awe.engine.layout import Task
from awe.engine.machine import Machine
from awe.solvers.articulated import BODY, Trees, solve_trees
from awe.solvers.block_lu import Blocks, solve_blocks
from awe.solvers.keeper import make_keeper
from awe.solvers.workspace import Keep, Solve
from awe.symbolic import vec3
from awe.symbolic.jit import jitable
from awe.symbolic.routine import Routine, handles, run


class Ask(IntEnum):
    """What a first-order system is asked for."""

    RATES = 0
    """At `x`. It returns 0, or else it has failed."""
    ACCEPT = 1
    """A step has ended at `x`, which it may amend. It returns 0, or else it has failed."""
    REJECT = 2


class _System(NamedTuple):
    x: Floats
    rates: Floats
    applied: Floats
    """Added to the residual, by block."""
    starts: Ints
    """By block, and one past the last: where it begins in x, in Q and in U."""
    order: Ints
    blocks: Records
    request: Records
    update: Floats
    assembler: Records
    task: int
    solver: Records
    keeper: Records


class Rates:
    """`routine` reads `x` and writes `rates`. Trees are solved in linear time where they can be."""

    def __init__(self, machine: Machine) -> None:
        model, blocks, matrix = machine.model, machine.blocks, machine.arrays.matrix
        self.x = np.concatenate([machine.Q, machine.U])
        self.rates, self.q_count = np.zeros(len(self.x)), len(machine.Q)
        self.applied, update = np.zeros((2, len(blocks), 3))
        if pattern := model.mass_pattern:
            task, self._assembler = Task.INERTIA, machine.assembler(machine.lean_arrays)
            joined, bodies = pattern.joined, np.zeros(len(pattern.joined), BODY)
            lone = pattern.lone_blocks
            trees = Trees(joined, bodies, machine.subhinges, lone, blocks, matrix, update)
            self._solver = Routine(solve_trees, trees)
        else:
            task, self._assembler = Task.TANGENT, machine.assemble
            self._solver = Routine(solve_blocks, Blocks(matrix, model.elimination, update))
        self.keeper = make_keeper(machine, self._solver, update) if model.constraints else None
        q_starts, u_starts = (
            np.append(np.flatnonzero(index[1] == 0), index.shape[1])
            for index in (model.q_index, model.u_index)
        )
        system = _System(
            x=self.x,
            rates=self.rates,
            applied=self.applied,
            starts=np.column_stack([q_starts, u_starts + self.q_count]),
            order=model.q_index[0, q_starts[:-1]].copy(),
            blocks=blocks,
            request=machine.arrays.request,
            update=update,
            assembler=handles(self._assembler),
            task=task.value,
            solver=handles(self._solver),
            keeper=handles(self.keeper),
        )
        self.routine = Routine(answer, system)

    def singular_blocks(self) -> list[int]:
        """Those of trees that last had no inertia. The last is the cause, and spoils the others."""
        trees = self._solver.data
        if not isinstance(trees, Trees):
            return []
        return trees.joined["block"][np.isnan(trees.bodies["compliance"]).any(axis=1)].tolist()


def answer(pointer: Any, ask: int, time: float) -> int:
    system = pointer[0]
    if ask == Ask.REJECT:
        if len(system.keeper):
            run(system.keeper[0], Keep.REJECT, time)
        return run(system.assembler[0], Task.REJECT, time)
    _unpack(system)
    return _rates(system, time) if ask == Ask.RATES else _accept(system, time)


@jitable(inline=True)
def _unpack(system: _System) -> None:
    x, starts = system.x, system.starts
    for k in range(len(system.order)):
        block = system.blocks[system.order[k]]
        for i in range(starts[k + 1, 0] - starts[k, 0]):
            block.q[i] = x[starts[k, 0] + i]
        for i in range(starts[k + 1, 1] - starts[k, 1]):
            block.u[i] = x[starts[k, 1] + i]


@jitable(inline=True)
def _pack(system: _System, k: int, target: Floats, of_q: Any, of_u: Any) -> None:
    (q_start, u_start), (q_end, u_end) = system.starts[k], system.starts[k + 1]
    target[q_start], target[u_start] = of_q[0], of_u[0]
    if u_end - u_start == 3:
        target[q_start + 1], target[q_start + 2] = of_q[1], of_q[2]
        target[u_start + 1], target[u_start + 2] = of_u[1], of_u[2]
    if q_end - q_start == 4:
        target[q_start + 3] = of_q[3]


@jitable(inline=True)
def _rates(system: _System, time: float) -> int:
    blocks, update, request = system.blocks, system.update, system.request[0]
    request.pos, request.vel, request.acc, request.lag = 0.0, 0.0, 1.0, 0.0
    for k in range(len(blocks)):
        vec3.write(blocks[k].a, (0.0, 0.0, 0.0))
    status = run(system.assembler[0], system.task, time)
    for k in range(len(blocks)):
        vec3.write(update[k], vec3.add(vec3.read(blocks[k].residual), vec3.read(system.applied[k])))
    run(system.solver[0], Solve.FRESH, time)
    if len(system.keeper):
        status += run(system.keeper[0], Keep.CORRECT, time)
    for k in range(len(blocks)):
        block = blocks[system.order[k]]
        a = (0.0, 0.0, 0.0) if block.locked else vec3.read(update[system.order[k]])
        vec3.write(block.a, a)
        q_rate = coordinates.rate(block.kind, coordinates.read(block.q), vec3.read(block.u))
        _pack(system, k, system.rates, q_rate, a)
    return status


@jitable
def _accept(system: _System, time: float) -> int:
    if len(system.keeper) and run(system.keeper[0], Keep.PROJECT, time) != 0:
        return 1
    for k in range(len(system.order)):
        block = system.blocks[system.order[k]]
        q = coordinates.normalised(block.kind, coordinates.read(block.q))
        coordinates.write(block.q, q)
        _pack(system, k, system.x, q, vec3.read(block.u))
    return run(system.assembler[0], Task.ACCEPT, time)
