"""A Model in memory: the arrays that a run changes, bound to the compiled assembler."""

import math
from copy import deepcopy
from typing import Any

import numpy as np

from awe.core.arrays import Floats, Records
from awe.engine import layout
from awe.engine.assembly import assemble
from awe.engine.kinematics import ramp_at
from awe.engine.layout import Arrays, Ramp, Task
from awe.engine.model import Model, State
from awe.symbolic.kernel import kernel_of
from awe.symbolic.law import Law
from awe.symbolic.records import REQUEST
from awe.symbolic.routine import Routine


class Machine:
    """`tolerance` is the relative accuracy that couplings solve for."""

    def __init__(self, model: Model, state: State, tolerance: float) -> None:
        self.model, self.tolerance = model, tolerance
        # Nodes and tables share one array of numbers, so that a logger gathers from one place.
        sources = [model.nodes, *(table.rows for table in model.tables.values())]
        self.memory: Floats = np.concatenate([np.frombuffer(part.tobytes()) for part in sources])
        starts = np.cumsum([0, *(part.nbytes for part in sources)])
        self.nodes, *rows = (
            np.ndarray(part.shape, part.dtype, self.memory, start)
            for part, start in zip(sources, starts, strict=False)
        )
        self.rows: dict[Law, Records] = dict(zip(model.tables, rows, strict=True))
        self.blocks = model.blocks.copy()
        self.drives = state.held["drives"].copy()
        self.held: dict[str, Any] = {
            "drives": self.drives,
            "locked": self.blocks["locked"],
            "acceleration": self.blocks["a"],
        }
        self._couplings = []
        for coupling in model.couplings:
            routine, held = coupling.bind(self)
            self._couplings.append(routine)
            self.held.update(held)
        self.arrays = Arrays(
            nodes=self.nodes,
            blocks=self.blocks,
            drives=self.drives,
            carriers=model.carriers.copy(),
            links=model.links.copy(),
            folds=model.folds,
            tables=np.array([self._table_record(law) for law in model.tables], layout.TABLE),
            couplings=np.array([routine.handle for routine in self._couplings], layout.COUPLING),
            airborne=model.airborne.copy(),
            air=model.air.copy(),
            request=np.zeros(1, REQUEST),
            matrix=np.zeros((model.slot_count, 3, 3)),
        )
        self.assemble = Routine(assemble, self.arrays)
        self.restore(state)

    def state(self, time: float) -> State:
        return State(time, self.Q, self.U, deepcopy(self.held))

    def restore(self, state: State) -> None:
        self.Q, self.U = state.Q, state.U
        for name, value in state.held.items():
            if name in self.held:
                self.held[name][...] = value
        self.assemble(Task.OBSERVE, state.t)

    @property
    def Q(self) -> Floats:
        return self.blocks["q"][*self.model.q_index]

    @Q.setter
    def Q(self, value: Floats) -> None:
        self.blocks["q"][*self.model.q_index] = value

    @property
    def U(self) -> Floats:
        return self.blocks["u"][*self.model.u_index]

    @U.setter
    def U(self, value: Floats) -> None:
        self.blocks["u"][*self.model.u_index] = value

    def places(self, view: Floats) -> np.ndarray:
        """Where in `memory` each entry of a view of the nodes or of a table lies."""
        offset = view.ctypes.data - self.memory.ctypes.data
        numbered = np.arange(len(self.memory))
        return np.ndarray(view.shape, np.int64, numbered, offset, view.strides).copy()

    def command(self, drive: int, target: float, time: float, duration: float = 0.0) -> bool:
        """Move a drive to `target` in `duration`, as far and as fast as its limits allow.

        Returns whether its value jumped.
        """
        limits = self.model.drives[drive]
        target = min(max(target, limits.range[0]), limits.range[1])
        ramp = Ramp(*self.drives.item(drive))
        integral, value, _ = ramp_at(ramp, time)
        duration = max(duration, abs(target - value) / limits.rate_limit)
        end = time + duration
        self.drives[drive] = Ramp(ramp.node, ramp.sets_rate, time, end, value, target, integral)
        return duration == 0 and not math.isclose(target, value)

    def use_exact_tangents(self) -> None:
        """Include the stiffness that time steps leave out."""
        self.arrays.tables["kernel"] = [
            kernel_of(law, exact=not law.stiffness).callback.address for law in self.model.tables
        ]

    def _table_record(self, law: Law) -> tuple:
        kernel, rows = kernel_of(law), self.rows[law]
        reports = bool(kernel.units) or rows["efforts"].size > 0
        index = self.model.tables[law].index.ctypes.data
        loads = bool(kernel.loaded)
        return kernel.callback.address, len(rows), index, rows.ctypes.data, reports, loads
