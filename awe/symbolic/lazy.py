"""SymPy, imported on first use: a start from cached kernels never needs it."""

from importlib import import_module
from typing import Any


class _LazySympy:
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("sympy"), name)


sym: Any = _LazySympy()
