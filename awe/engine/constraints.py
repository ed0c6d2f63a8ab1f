"""Constraints as laws, and their Jacobian.

A constraint is one row of a law that loads its ports in proportion to a parameter `multiplier`,
and reports its `error`, `rate` and `acceleration`. The loads of a unit multiplier are its row of
the Jacobian G, so the assembler finds G as it finds any other load.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from awe.core.arrays import Floats, Records
from awe.engine.layout import TABLE, Task
from awe.symbolic.routine import Routine, handles, run

if TYPE_CHECKING:
    from awe.engine.machine import Machine

_OUTPUTS = ("error", "rate", "acceleration")

ROW = np.dtype(
    [(name, np.int64) for name in ("kernel", "index", "values", "multiplier", *_OUTPUTS)],
    align=True,
)
"""The addresses that run one row alone, and where in the machine's memory its numbers are."""


class Constraints(NamedTuple):
    rows: Records
    memory: Floats
    jacobian: Floats
    """By row, with three columns to a block."""
    blocks: Records
    table: Records
    """The one table of `spreader`."""
    spreader: Records


def bind_constraints(machine: "Machine") -> tuple[Routine, Routine]:
    """The routine that measures the constraints, and the assembler that it calls."""
    model = machine.model
    rows = np.zeros(len(model.constraints), ROW)
    kernels = dict(zip(model.tables, machine.arrays.tables["kernel"], strict=True))
    for k, (_, law, _, row, *_) in enumerate(model.constraints):
        own = machine.rows[law][row : row + 1]
        numbers = [own["multiplier"], *(own["outputs"][name] for name in _OUTPUTS)]
        addresses = kernels[law], model.tables[law].index[row].ctypes.data, own.ctypes.data
        rows[k] = (*addresses, *(machine.places(view).item() for view in numbers))
    table = np.zeros(1, TABLE)
    table[["count", "loads"]] = 1, 1
    spreader = machine.assembler(machine.lean_arrays._replace(tables=table))
    jacobian = np.zeros((len(rows), 3 * len(machine.blocks)))
    data = Constraints(rows, machine.memory, jacobian, machine.blocks, table, handles(spreader))
    return Routine(measure, data), spreader


def measure(pointer: Any, task: int, time: float) -> int:
    """The Jacobian and each row's outputs, where the nodes now are. Overwrites the residual."""
    rows, memory, jacobian, blocks, tables, spreader = pointer[0]
    table = tables[0]
    for i in range(len(rows)):
        row = rows[i]
        table.kernel, table.index, table.values = row.kernel, row.index, row.values
        multiplier, memory[row.multiplier] = memory[row.multiplier], 1.0
        run(spreader[0], Task.SPREAD, time)
        memory[row.multiplier] = multiplier
        for k in range(len(blocks)):
            for axis in range(3):
                jacobian[i, 3 * k + axis] = blocks[k].residual[axis]
    return 0
