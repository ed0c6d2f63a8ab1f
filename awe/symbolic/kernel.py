"""A law's compiled kernel, from the cache where it is there."""

import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np

from awe.core.files import atomic_path
from awe.symbolic.cache import cache_folder, sources_of
from awe.symbolic.jit import announce_compilation, compile_callback
from awe.symbolic.law import LAWS, Law

# The count of rows, then the addresses of: the rows' nodes and blocks, the rows' values, the
# nodes, the matrix and the request.
_SIGNATURE = numba.int64(
    numba.int64, numba.types.CPointer(numba.int64), *[numba.types.CPointer(numba.float64)] * 4
)


@dataclass(frozen=True)
class Kernel:
    row: np.dtype
    """One row of the law's table: parameters, then `outputs`, then `efforts`."""
    units: dict[str, str]
    """Of each output."""
    loaded: list[int]
    """Which of a row's nodes it loads."""
    inertial: list[tuple[int, int]]
    """The pairs of them where the load on the first depends on the second's acceleration."""
    feels_air: bool
    callback: Any


@cache
def kernel_of(law: Law, exact: bool = False) -> Kernel:
    """`exact` keeps the stiffness that the law leaves out of time steps."""
    module = _generated_module(law, stiffness=law.stiffness or exact)
    row = np.dtype(
        [
            *((name, float, shape) for name, shape in law.parameters.items()),
            ("outputs", [(name, float) for name, _ in module.OUTPUTS]),
            ("efforts", float, (module.EFFORTS,)),
        ]
    )
    callback = compile_callback(module.kernel, _SIGNATURE, Path(str(module.__file__)).parent)
    units = dict(module.OUTPUTS)
    return Kernel(row, units, module.LOADED, module.INERTIAL, module.FEELS_AIR, callback)


@cache
def compile_ahead(modules: tuple[str, ...], also: Callable[[], object]) -> None:
    """Compile the laws of our `modules`, and call `also`, unless an earlier process has."""
    done = cache_folder(
        "ahead", numba.__version__, *sources_of(__name__, also.__module__, *modules)
    )
    if not done.exists():
        for law in list(LAWS.values()):
            if law.function.__module__ in modules:
                kernel_of(law)
        also()
        done.touch()


def _generated_module(law: Law, stiffness: bool) -> ModuleType:
    # Our own laws are known by their sources, without SymPy. A user's law may call anything, so
    # it is traced in every process and known by what it generates.
    home = law.function.__module__
    ours = home.startswith("awe.")
    source = "" if ours else _generate(law, stiffness)
    folder = cache_folder(
        law.name if ours else "law",
        numba.__version__,
        source or f"{home} {stiffness}",
        *sources_of("awe.symbolic.kernel", *[home] * ours),
    )
    path = folder / "kernel.py"
    if not path.is_file():
        announce_compilation()
        with atomic_path(path) as scratch:
            scratch.write_text(source or _generate(law, stiffness), encoding="utf-8")
    name = f"awe_kernel_{folder.name.replace('-', '_')}"
    found = importlib.util.spec_from_file_location(name, path)
    assert found is not None and found.loader is not None
    sys.modules[name] = module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module


def _generate(law: Law, stiffness: bool) -> str:
    from awe.symbolic.codegen import kernel_source

    return kernel_source(law, stiffness)
