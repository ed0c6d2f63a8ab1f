"""How the package's Numba code is compiled.

Compiled code allocates nothing: Python hands it every array. That lets it run without reference
counts, which cost more than the arithmetic in loops as small as ours.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event
from numba.extending import register_jitable

from awe.symbolic.cache import cache_folder, sources_of

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything of fast math except the promise that no NaN or infinity occurs.
OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "_nrt": False,
}


def jit(function: Function) -> Function:
    """Compile and cache a function that Python calls."""
    with caching_in(folder_of(function)):
        return cast(Function, numba.njit(cache=True, nogil=True, **OPTIONS)(function))


@overload
def jitable(function: Function, /) -> Function: ...
@overload
def jitable(*, inline: bool) -> Callable[[Function], Function]: ...
def jitable(function: Any = None, /, *, inline: bool = False) -> Any:
    """Let compiled code call a function. It stays plain Python, so SymPy can trace it too.

    `inline` is for a large function in a hot loop, whose arguments would go through memory.
    """
    register = register_jitable(no_cfunc_wrapper=True, forceinline=inline, **OPTIONS)
    return register(function) if function else register


def compile_callback(function: Callable[..., Any], signature: Any, folder: Path) -> Any:
    """Compile a function that is called by its address, or load it from `folder`."""
    with caching_in(folder):
        return numba.cfunc(signature, cache=True, **OPTIONS)(function)


@cache
def announce_compilation() -> None:
    logging.getLogger("awe").warning(
        "Compiling kernels. This takes under a minute, once; later runs load them from the cache."
    )


class _Announcer(event.Listener):
    """Numba runs its passes only for what is not in the cache."""

    def on_start(self, started: Any) -> None:
        if str(started.data["module"]).startswith(("awe.", "awe_kernel")):
            announce_compilation()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:run_pass", _Announcer())


def folder_of(function: Callable[..., Any]) -> Path:
    """The cache folder of one of our functions."""
    return cache_folder(function.__module__, numba.__version__, *sources_of(function.__module__))


@contextmanager
def caching_in(folder: Path) -> Iterator[None]:
    """Numba reads this setting once, when a function is decorated."""
    settings: Any = numba.config
    previous, settings.CACHE_DIR = settings.CACHE_DIR, str(folder)
    try:
        yield
    finally:
        settings.CACHE_DIR = previous
