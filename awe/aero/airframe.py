"""What a polar is computed for: surfaces that see each other, and any lines between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from awe.aero.surface import Surface
from awe.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Airframe:
    """Surfaces in one frame, with x aft and z up. Coefficients refer to the first surface."""

    surfaces: tuple[Surface, ...]
    line_ends: Floats = field(default_factory=lambda: np.zeros((0, 2, 3)))
    """By bridle line, its two ends."""
    line_widths: Floats = field(default_factory=lambda: np.zeros(0))
    """By bridle line, its diameter times its drag coefficient."""

    @property
    def area(self) -> float:
        """The projected area, or the flat area of a fin that has none."""
        main = self.surfaces[0]
        projected, flat = main.projected_area, main.flat_area
        return projected if projected > 1e-3 * flat else flat

    @property
    def chord(self) -> float:
        return self.surfaces[0].max_chord

    @property
    def span(self) -> float:
        return self.surfaces[0].span

    @property
    def panels(self) -> int:
        return sum(surface.panels for surface in self.surfaces)

    def moved(
        self, shift: Sequence[float] = (0, 0, 0), rotation: Floats | None = None
    ) -> "Airframe":
        """With each point p at rotation @ p + shift."""
        turn, offset = np.eye(3) if rotation is None else np.asarray(rotation), np.asarray(shift)
        surfaces = tuple(surface.moved(turn, offset) for surface in self.surfaces)
        return Airframe(surfaces, self.line_ends @ turn.T + offset, self.line_widths)

    def remeshed(self, panels: int | None = None, **changes: Any) -> "Airframe":
        """With other fields of `Panelling`. The first surface gets `panels`, the rest in step."""
        surfaces = []
        for surface in self.surfaces:
            if panels:
                changes["panels"] = max(1, round(surface.panels * panels / self.surfaces[0].panels))
            surfaces.append(surface.remeshed(**changes))
        return replace(self, surfaces=tuple(surfaces))

    def __add__(self, other: "Airframe") -> "Airframe":
        return Airframe(
            self.surfaces + other.surfaces,
            np.concatenate([self.line_ends, other.line_ends]),
            np.concatenate([self.line_widths, other.line_widths]),
        )

    def __repr__(self) -> str:
        names = ", ".join(repr(surface.name) for surface in self.surfaces)
        return f"<Airframe of {self.area:.4g} m², {self.panels} panels: {names}>"
