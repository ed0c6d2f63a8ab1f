"""The parts of the wind that change with time. Each is a function of time alone, so no result
depends on the step or on the sampling."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_LONGEST_INTERVAL = 0.2
_KNOTS_PER_TIME_CONSTANT = 20
_BLOCK = 256


class Turbulence:
    """Three Ornstein-Uhlenbeck processes, which start from zero. Their variance settles at one,
    unless the `covariance` of their driving noise is given.

    They are drawn exactly at knots `interval` apart, and run straight between them.
    """

    def __init__(
        self, time_constants: Sequence[float], seed: int, covariance: ArrayLike | None = None
    ) -> None:
        halvings = math.log2(_LONGEST_INTERVAL * _KNOTS_PER_TIME_CONSTANT / min(time_constants))
        self.interval = _LONGEST_INTERVAL / 2 ** max(math.ceil(halvings), 0)
        self._memory = np.exp(-self.interval / np.array(time_constants))
        self._kick = np.diag(np.sqrt(1 - self._memory**2))
        if covariance is not None:
            decay = np.add.outer(*[1 / np.array(time_constants)] * 2)
            sizes, axes = np.linalg.eigh(-np.expm1(-decay * self.interval) / decay * covariance)
            self._kick = (axes * np.sqrt(np.maximum(sizes, 0))) @ axes.T
        self._seed = seed
        self._rewind()

    def at(self, time: float) -> list[float]:
        knot, share = divmod(time / self.interval, 1)
        if knot < self._first:
            self._rewind()
        while knot >= self._first + _BLOCK:
            self._first += _BLOCK
            self._draw(self._knots[-1])
        row = int(knot) - self._first
        before, after = self._knots[row], self._knots[row + 1]
        return [a + share * (b - a) for a, b in zip(before, after, strict=True)]

    def _rewind(self) -> None:
        self._random, self._first = np.random.default_rng(self._seed), 0
        self._draw([0.0, 0.0, 0.0])

    def _draw(self, start: list[float]) -> None:
        kicks = self._random.standard_normal((_BLOCK, 3)) @ self._kick
        self._knots = [start]
        for kick in kicks:
            self._knots.append((self._memory * self._knots[-1] + kick).tolist())


def gust_shape(phase: float, shape: str) -> float:
    """The share of its peak that a gust has reached, for `phase` from 0 to 1."""
    if not 0 < phase < 1:
        return 0.0
    if shape == "step":
        return 1.0
    swell = (1 - math.cos(math.tau * phase)) / 2
    # The extreme operating gust of IEC 61400-1 dips before and after its peak.
    return -math.sin(3 * math.pi * phase) * swell if shape == "iec" else swell
