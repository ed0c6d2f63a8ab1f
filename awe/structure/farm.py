"""The separate kites of a system."""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from awe.structure.graph import components

if TYPE_CHECKING:
    from awe.structure.system import SystemStructure


class Kite(NamedTuple):
    """The wings and tethers that hang together above their anchors."""

    wings: list[str]
    tethers: list[str]


def kites_of(system: "SystemStructure") -> list[Kite]:
    plan = system.blueprint
    anchors = {plan.node[name] for name in plan.points if plan.is_fixed(name)}
    anchors |= {plan.node[wing.base_point] for wing in system.wings.values() if wing.base_point}
    group = components(plan.nodes, (pair for pair in plan.links() if anchors.isdisjoint(pair)))
    kites: dict[int, Kite] = defaultdict(lambda: Kite([], []))
    for name in system.wings:
        kites[group[plan.carrier_node[name]]].wings.append(name)
    for name, tether in system.tethers.items():
        kites[group[plan.node[tether.points[-1]]]].tethers.append(name)
    return [kite for kite in kites.values() if kite.wings and kite.tethers]
