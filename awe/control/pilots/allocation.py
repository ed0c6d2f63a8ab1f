"""Share a wanted wrench among effectors, within what each can give."""

from collections.abc import Sequence
from functools import lru_cache
from operator import mul

import numpy as np

from awe.control.pilots.effectors import Effector, Span
from awe.control.pilots.floats import limit

_THRIFT = 1e-4
"""The weight of an effector's use beside that of an error. It decides only among equals."""
_PATTERNS_KEPT = 256


class Allocator:
    """Weighted least squares. The effector that is farthest beyond its span is held at its end,
    and the others make up for it, until all fit. So an axis of low priority gives way first."""

    def __init__(
        self, effectors: list[Effector], spans: list[Span], priorities: dict[int, float]
    ) -> None:
        self._widths = np.array([max(high - low, 1e-12) for low, _, high in spans])
        matrix = np.array([part.wrench for part in effectors]).T[list(priorities)]
        authority = np.abs(matrix) @ self._widths
        self._weights = np.divide(
            list(priorities.values()), authority, out=0 * authority, where=authority > 1e-12
        )
        self._scaled = self._weights[:, None] * matrix * self._widths
        self._rows, self._authority = matrix.tolist(), authority.tolist()
        self._gains = lru_cache(_PATTERNS_KEPT)(self._solve)

    def share(self, wanted: Sequence[float], spans: Sequence[Span]) -> list[float]:
        """The force of each effector, for a wrench along the axes of the priorities."""
        forces, held = [span[1] for span in spans], 0
        # A wish far beyond reach would outweigh axes of a higher priority.
        lack = list(map(limit, self.shortfall(wanted, forces), self._authority))
        while True:
            trial, worst, excess = forces[:], -1, 0.0
            for k, gains, width in self._gains(held):
                trial[k] = force = forces[k] + sum(map(mul, gains, lack))
                low, _, high = spans[k]
                if (beyond := (low - force if force < low else force - high) / width) > excess:
                    worst, excess = k, beyond
            if worst < 0:
                return trial
            low, _, high = spans[worst]
            change = (low if trial[worst] < low else high) - forces[worst]
            lack = [x - change * row[worst] for x, row in zip(lack, self._rows, strict=True)]
            forces[worst] += change
            held |= 1 << worst

    def shortfall(self, wanted: Sequence[float], forces: Sequence[float]) -> list[float]:
        return [x - sum(map(mul, row, forces)) for x, row in zip(wanted, self._rows, strict=True)]

    def _solve(self, held: int) -> list[tuple[int, list[float], float]]:
        free = [k for k in range(len(self._widths)) if not held >> k & 1]
        scaled, widths = self._scaled[:, free], self._widths[free]
        inverse = np.linalg.solve(scaled.T @ scaled + _THRIFT**2 * np.eye(len(free)), scaled.T)
        gains = widths[:, None] * inverse * self._weights
        return list(zip(free, gains.tolist(), widths.tolist(), strict=True))
