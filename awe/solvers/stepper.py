"""Advance a Machine in time with the compiled implicit integrator."""

import numpy as np

from awe.core.arrays import Records
from awe.core.errors import SolveError
from awe.engine.layout import Task
from awe.engine.machine import Machine
from awe.engine.model import Floor
from awe.solvers.esdirk import integrate
from awe.solvers.tableaus import Tableau
from awe.solvers.workspace import CONTROL, EFFORT, FLOOR, STAGE, WORK, Job, Outcome, Workspace
from awe.symbolic.routine import HANDLE, Routine

_FIRST_STEP = 1e-3


class Stepper:
    def __init__(self, machine: Machine, time: float, tableau: Tableau, rtol: float) -> None:
        self.machine, self.time = machine, time
        count = len(machine.blocks)
        self.control = np.zeros(1, CONTROL)
        self.control[["time", "step", "rtol"]] = time, _FIRST_STEP, rtol
        self.floors = np.zeros(len(machine.model.floors), FLOOR)
        places = machine.places(machine.nodes["pos"])
        self.floors["place"] = [places[floor.node, floor.axis] for floor in machine.model.floors]
        self.floors["level"] = [floor.level for floor in machine.model.floors]
        self.space = Workspace(
            control=self.control,
            assembler=np.array([machine.assemble.handle], HANDLE),
            request=machine.arrays.request,
            blocks=machine.blocks,
            matrix=machine.arrays.matrix,
            pattern=machine.model.elimination,
            tableau=tableau,
            work=np.zeros(count, WORK),
            stages=np.zeros((count, len(tableau.c)), STAGE),
            update=np.zeros((count, 3)),
            memory=machine.memory,
            efforts=_efforts(machine),
            force_scale=np.zeros(machine.blocks["group"].max(initial=0) + 1),
            floors=self.floors,
        )
        self._integrate = Routine(integrate, self.space)
        self.restart()

    def restart(self) -> None:
        """Take up a jump in the loads or in the state."""
        self.accelerate(self.time)
        self.machine.assemble(Task.ACCEPT, self.time)
        self.machine.assemble(Task.OBSERVE, self.time)

    def accelerate(self, time: float) -> None:
        """Leave in the blocks the accelerations at the present Q and U."""
        if self._integrate(Job.ACCELERATE, time) != Outcome.DONE:
            raise SolveError(f"At t = {time:.6g} s {self._culprit()} has no finite acceleration.")

    def advance(self, time: float) -> Floor | None:
        """Step to `time`, or to the floor that is crossed on the way."""
        outcome = self._integrate(Job.ADVANCE, time)
        while outcome == Outcome.UNFINISHED:  # back in Python, Ctrl-C has its chance
            outcome = self._integrate(Job.ADVANCE, time)
        if outcome == Outcome.DONE:
            self.time = time
            return None
        self.time = self.control["time"].item()
        if outcome == Outcome.FLOOR:
            return self.machine.model.floors[self.control["floor"].item()]
        raise SolveError(
            f"At t = {self.time:.6g} s no step was short enough for {self._culprit()}, "
            f"which was left with a residual of {self.control['worst_residual'].item():.3g} N. "
            "Look there for a force that jumps or grows without bound."
        )

    def _culprit(self) -> str:
        model = self.machine.model
        if failed := self.control["failed_coupling"].item():
            return model.couplings[failed - 1].name
        return model.block_names[self.control["worst_block"].item()]


def _efforts(machine: Machine) -> Records:
    """Where the forces in lines and springs are, and the group that each acts in."""
    found = [np.zeros(0, EFFORT)]
    for law, table in machine.model.tables.items():
        places = machine.places(machine.rows[law]["efforts"])
        nodes = table.index[:, : sum(kind.NODES for kind in law.ports.values())]
        efforts = np.zeros(places.shape, EFFORT)
        efforts["place"] = places
        efforts["group"] = machine.model.node_groups[nodes].max(axis=1, keepdims=True)
        found.append(efforts[efforts["group"] >= 0])
    return np.concatenate(found)
