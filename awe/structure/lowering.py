"""A SystemStructure on its way to the engine: the builder, and which node is which part."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from awe.engine.builder import Builder, FrameNodes
from awe.structure.parts import Reference
from awe.symbolic.law import Law

if TYPE_CHECKING:
    from awe.structure.system import SystemStructure


@dataclass
class Lowering:
    system: "SystemStructure"
    builder: Builder
    points: dict[str, int] = field(default_factory=dict)
    frames: dict[str, FrameNodes] = field(default_factory=dict)
    """The body frame of each wing and body."""
    principal_frames: dict[str, FrameNodes] = field(default_factory=dict)
    drums: dict[str, int] = field(default_factory=dict)
    """By winch, the length that it has paid out."""
    paid_out: dict[str, int] = field(default_factory=dict)
    """By winch, that length together with what actuators add to it."""
    actuators: dict[str, int] = field(default_factory=dict)
    twists: dict[str, int] = field(default_factory=dict)
    """By station that can twist, its angle."""
    hinged_points: dict[str, int] = field(default_factory=dict)
    """The points of those stations."""
    twist_of: dict[str, int] = field(default_factory=dict)
    """By such a point, its station's angle."""
    rest_lengths: dict[str, int] = field(default_factory=dict)
    """By segment."""
    rest_changes: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    """By segment, how much its rest length grows with each scalar node."""
    line_rows: dict[str, int] = field(default_factory=dict)
    """By segment, its row in the table of elastic lines."""
    user_rows: dict[str, tuple[Law, int]] = field(default_factory=dict)
    """By name in the `laws` block, the law and the row in its table."""

    def mean(self, reference: Reference) -> int:
        return self.builder.blend({self.points[name]: w for name, w in reference.items()})

    def difference(self, start: Reference, end: Reference) -> int:
        names = {**start, **end}
        return self.mean({name: end.get(name, 0) - start.get(name, 0) for name in names})
