"""One variable of a result."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from awe.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Channel:
    name: str
    dims: tuple[str, ...]
    """After time."""
    units: str
    places: Ints
    convert: Callable[[Floats], Floats] = np.asarray
    """From samples of the numbers at `places` to samples of the variable."""
    wraps: bool = False
    """Whether those numbers are angles, which jump by a whole turn."""
