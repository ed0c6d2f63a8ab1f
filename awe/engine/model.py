"""Model and State: what the engine runs, and where a run stands."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from awe.core.arrays import Floats, Ints, Records
from awe.engine.sparsity import Elimination
from awe.symbolic.law import Law
from awe.symbolic.routine import Routine

if TYPE_CHECKING:
    from awe.engine.machine import Machine


@dataclass(frozen=True)
class Table:
    """Every use of one law."""

    law: Law
    names: list[str]
    index: Ints
    """For each row, its nodes and then the matrix slot of each pair of them."""
    rows: Records


@dataclass(frozen=True)
class Drive:
    """An input that follows commands."""

    name: str
    units: str
    range: tuple[float, float]
    rate_limit: float


@dataclass(frozen=True)
class Floor:
    """A run stops with `status` when one coordinate of a node falls below `level`."""

    node: int
    axis: int
    level: float
    status: str
    message: str


class Coupling(Protocol):
    """A numeric solve beside the laws, which sets parameters of a law's table."""

    @property
    def name(self) -> str: ...

    def bind(self, machine: "Machine") -> tuple[Routine, dict[str, Any]]:
        """Its routine, and by name the arrays that it holds from step to step."""


@dataclass(frozen=True)
class Model:
    """Arrays, names and the sparsity pattern. Nothing here changes in a run."""

    nodes: Records
    node_groups: Ints
    """The group of the blocks that move each node, or -1."""
    blocks: Records
    block_names: list[str]
    q_index: Ints
    """Where each entry of Q is in the blocks' `q`, as rows and columns; `u_index` likewise."""
    u_index: Ints
    drives: list[Drive]
    carriers: Records
    links: Records
    folds: Records
    airborne: Records
    air: Records
    tables: dict[Law, Table]
    couplings: list[Coupling]
    floors: list[Floor]
    elimination: Elimination
    slot_count: int


@dataclass(frozen=True)
class State:
    """Enough to start or resume a run."""

    t: float
    Q: Floats
    U: Floats
    held: dict[str, Any] = field(default_factory=dict)
    """Commands, circulation and whatever else passes from step to step."""

    def at_time_zero(self) -> "State":
        drives = self.held["drives"].copy()
        drives["start_time"] -= self.t
        drives["end_time"] -= self.t
        return State(0.0, self.Q, self.U, self.held | {"drives": drives})
