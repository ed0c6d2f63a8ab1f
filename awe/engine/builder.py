"""Collects nodes and laws, and makes a Model and its initial State of them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from awe.core.arrays import Floats, Ints, Records
from awe.core.rotations import quaternion_of
from awe.engine import layout
from awe.engine.model import Coupling, Drive, Floor, Model, State, Table
from awe.engine.sparsity import Pair, analyse
from awe.symbolic.kernel import kernel_of
from awe.symbolic.law import Law
from awe.symbolic.ports import Frame, Scalar
from awe.symbolic.records import NODE

_IDENTITY, _ZERO = np.eye(3), np.zeros((3, 3))


class FrameNodes(NamedTuple):
    origin: int
    spin: int


class _Block(NamedTuple):
    name: str
    kind: int
    q: Floats
    u: Floats
    locked: bool


class _Carrier(NamedTuple):
    kind: int
    links: list[tuple[int, Floats]]
    offset: ArrayLike = 0.0
    turn: Floats = _IDENTITY


class _Use(NamedTuple):
    name: str
    nodes: list[int]
    parameters: dict[str, Any]


class Builder:
    """Each method that makes a node returns its number, to be given to a law as a port."""

    def __init__(self, air: Records) -> None:
        self.air = air
        self.couplings: list[Coupling] = []
        self.floors: list[Floor] = []
        self._count = 0
        self._fixed: dict[int, tuple[ArrayLike, Floats]] = {}
        self._blocks: dict[int, _Block] = {}
        self._carriers: dict[int, _Carrier] = {}
        self._drives: list[tuple[Drive, layout.Ramp]] = []
        self._uses: dict[Law, list[_Use]] = defaultdict(list)
        self._airborne: set[int] = set()

    def fixed(self, pos_w: ArrayLike, R_to_w: Floats = _IDENTITY) -> int:
        self._fixed[self._count] = pos_w, R_to_w
        return self._next()

    def constant(self, value: float) -> int:
        return self.fixed((value, 0, 0))

    def particle(self, name: str, pos_w: Floats, vel_w: Floats) -> int:
        return self._block(_Block(name, layout.TRANSLATION, pos_w, vel_w, False))

    def coordinate(self, name: str, rate: float = 0.0, locked: bool = False) -> int:
        """A free scalar that starts at zero."""
        return self._block(_Block(name, layout.SCALAR, np.zeros(1), np.array([rate]), locked))

    def attitude(self, name: str, R_to_w: Floats, omega_w: Floats) -> int:
        """A free spin node. Its coordinates are a quaternion and the rates about its own axes."""
        own = _Block(name, layout.ROTATION, quaternion_of(R_to_w), R_to_w.T @ omega_w, False)
        return self._carry(_Carrier(layout.SPIN, [(self._block(own), _IDENTITY)]))

    def drive(self, drive: Drive, value: float, sets_rate: bool = False) -> int:
        """A scalar whose value, or else whose rate, is commanded."""
        ramp = layout.Ramp(self._count, sets_rate, 0, 0, value, value, 0)
        self._drives.append((drive, ramp))
        return self._next()

    def blend(self, weights: Mapping[int, float], offset: float = 0.0) -> int:
        """A weighted sum of points, or one of scalars plus `offset`."""
        if not weights:
            return self.constant(offset)
        if list(weights.values()) == [1] and not offset:
            return next(iter(weights))
        links = [(node, weight * _IDENTITY) for node, weight in weights.items()]
        return self._carry(_Carrier(layout.BLEND, links, offset=(offset, 0, 0)))

    def rider(self, frame: FrameNodes, offset: ArrayLike) -> int:
        """A point that is fixed in `frame`."""
        links = [(frame.origin, _IDENTITY), (frame.spin, _IDENTITY)]
        return self._carry(_Carrier(layout.RIDER, links, offset=offset))

    def turned(self, spin: int, R_to_parent: Floats) -> int:
        """Axes that are fixed in those of a spin node."""
        return self._carry(_Carrier(layout.TURNED, [(spin, _IDENTITY)], turn=R_to_parent))

    def hinged(self, spin: int, axis: Floats, angle: int) -> int:
        """The axes of a spin node, turned by a scalar node about a unit `axis` fixed in them."""
        links = [(spin, _IDENTITY), (angle, _IDENTITY)]
        return self._carry(_Carrier(layout.HINGED, links, offset=axis))

    def fitted(self, z_line: int, y_line: int) -> int:
        """Axes fitted to two differences of points. They are read, and take no torque."""
        return self._carry(_Carrier(layout.FITTED, [(z_line, _ZERO), (y_line, _ZERO)]))

    def add(self, law: Law, name: str, /, **arguments: Any) -> int:
        """Use `law` on the ports and with the parameters given. Returns the row of its table."""
        nodes: list[int] = []
        for port, kind in law.ports.items():
            given = arguments.pop(port)
            nodes += given if kind is Frame else [given]
            if kind is not Scalar:
                self._airborne.add(nodes[-kind.NODES])
        self._uses[law].append(_Use(name, nodes, law.defaults | arguments))
        return len(self._uses[law]) - 1

    def build(self) -> tuple[Model, State]:
        carriers, links, parents = self._carrier_arrays()
        sparsity = analyse(list(self._blocks), parents, self._coupled_pairs())
        slots = defaultdict(lambda: len(sparsity.slots), sparsity.slots)
        riders = carriers["kind"] == layout.RIDER
        spins = links["parent"][carriers["first_link"][riders] + 1]
        carriers["spin_slot"][riders] = [slots[spin, spin] for spin in spins]
        for k in np.flatnonzero(carriers["kind"] == layout.HINGED):
            spin, angle = links["parent"][carriers["first_link"][k] : carriers["end_link"][k]]
            carriers["spin_slot"][k] = slots[angle, spin]
        blocks = np.zeros(len(self._blocks), layout.BLOCK)
        blocks["node"] = sparsity.order
        node_groups = np.array([sparsity.groups.get(node, -1) for node in range(self._count)])
        blocks["group"] = node_groups[sparsity.order]
        blocks["kind"] = [self._blocks[node].kind for node in sparsity.order]
        blocks["locked"] = [self._blocks[node].locked for node in sparsity.order]
        airborne = np.zeros(len(self._airborne), layout.AIRBORNE)
        airborne["node"] = sorted(self._airborne)
        rank = {node: k for k, node in enumerate(sparsity.order)}
        q = {rank[node]: block.q for node, block in self._blocks.items()}
        u = {rank[node]: block.u for node, block in self._blocks.items()}
        model = Model(
            nodes=self._node_array(),
            node_groups=node_groups,
            blocks=blocks,
            block_names=[self._blocks[node].name for node in sparsity.order],
            q_index=_places(q),
            u_index=_places(u),
            drives=[drive for drive, _ in self._drives],
            carriers=carriers,
            links=links,
            folds=sparsity.folds,
            airborne=airborne,
            air=self.air,
            tables={law: _table(law, uses, slots) for law, uses in self._uses.items()},
            couplings=self.couplings,
            floors=self.floors,
            elimination=sparsity.elimination,
            slot_count=len(sparsity.slots) + 1,
        )
        ramps = np.array([ramp for _, ramp in self._drives], layout.DRIVE)
        Q, U = (np.concatenate([np.zeros(0), *values.values()]) for values in (q, u))
        return model, State(0.0, Q, U, {"drives": ramps})

    def _next(self) -> int:
        self._count += 1
        return self._count - 1

    def _block(self, block: _Block) -> int:
        self._blocks[self._count] = block
        return self._next()

    def _carry(self, carrier: _Carrier) -> int:
        self._carriers[self._count] = carrier
        return self._next()

    def _node_array(self) -> Records:
        nodes = np.zeros(self._count, NODE)
        nodes["gravity"][:, 2] = -self.air["gravity"]
        for node, (pos_w, R_to_w) in self._fixed.items():
            nodes["pos"][node], nodes["rot"][node] = pos_w, R_to_w
        return nodes

    def _carrier_arrays(self) -> tuple[Records, Records, dict[int, dict[int, int]]]:
        """Also, for each carried node that coordinates move, its moving parents by link."""
        carriers: list[tuple] = []
        links: list[tuple[int, Floats]] = []
        parents: dict[int, dict[int, int]] = {}
        for node, carrier in self._carriers.items():
            first = len(links)
            links += carrier.links
            carriers.append(
                (carrier.kind, node, first, len(links), 0, carrier.offset, carrier.turn, 0)
            )
            if moving := {
                link: parent
                for link, (parent, jacobian) in enumerate(carrier.links, first)
                if (parent in self._blocks or parent in parents) and jacobian.any()
            }:
                parents[node] = moving
        return np.array(carriers, layout.CARRIER), np.array(links, layout.LINK), parents

    def _coupled_pairs(self) -> set[Pair]:
        spins = {c.links[-1][0] for c in self._carriers.values() if c.kind == layout.RIDER}
        pairs = {(spin, spin) for spin in spins}
        for law, uses in self._uses.items():
            loaded = kernel_of(law).loaded
            pairs.update((use.nodes[i], j) for use in uses for i in loaded for j in use.nodes)
        return pairs


def _table(law: Law, uses: list[_Use], slots: Mapping[Pair, int]) -> Table:
    rows = np.zeros(len(uses), kernel_of(law).row)
    for name in law.parameters:
        rows[name] = [use.parameters[name] for use in uses]
    index = [use.nodes + [slots[i, j] for i in use.nodes for j in use.nodes] for use in uses]
    return Table(law, [use.name for use in uses], np.array(index), rows)


def _places(values: dict[int, Floats]) -> Ints:
    places = [(block, k) for block, value in values.items() for k in range(len(value))]
    return np.array(places, np.int64).reshape(-1, 2).T
