"""The `@sensor` decorator: a NumPy function that makes readings of the truth and its errors."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, Literal

from awe.sensors import kinds

Need = Literal["axes", "magnetic_field", "line", "channels", "earlier"]
IDENTITY = ((1, 0, 0), (0, 1, 0), (0, 0, 1))


@dataclass(frozen=True)
class Kind:
    name: str
    function: Callable[..., Mapping[str, Any]]
    units: Mapping[str, str]
    """By reading."""
    errors: int
    needs: frozenset[Need]
    defaults: dict[str, Any]
    """By parameter."""


_KINDS: dict[str, Kind] = {}


def sensor(
    units: Mapping[str, str], errors: int = 1, needs: Iterable[Need] = ()
) -> Callable[[Callable[..., Any]], Kind]:
    """Define a kind of sensor by a function `(probe, error, *, parameter=default, ...)`.

    It is called for all sensors of its kind at once, so each array has a row for each sensor.
    `error` has `errors` columns of noise and bias. It returns the readings that `units` names.
    """

    def define(function: Callable[..., Any]) -> Kind:
        arguments = inspect.signature(function).parameters.values()
        defaults = {a.name: a.default for a in arguments if a.default is not a.empty}
        name = function.__name__
        _KINDS[name] = Kind(name, function, dict(units), errors, frozenset(needs), defaults)
        return _KINDS[name]

    return define


def all_kinds() -> dict[str, Kind]:
    """Those of the modules in `kinds`, and the user's, which may replace them."""
    users = dict(_KINDS)
    for module in iter_modules(kinds.__path__):
        import_module(f"{kinds.__name__}.{module.name}")
    _KINDS.update(users)
    return _KINDS
