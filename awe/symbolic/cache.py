"""The kernel cache: one folder for each state of the sources that go into a kernel.

Numba checks only the file of the function that it caches, so an edited callee would leave old
code running. A folder named by the hash of every source cannot go stale.
"""

import atexit
import hashlib
import os
import re
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from awe.core.files import cache_root

_PACKAGE_PARENT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (awe[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cache_folder(label: str, *texts: str) -> Path:
    """The folder for whatever is made from `texts`."""
    digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:20]
    return _writable_root() / f"{label}-{digest}"


def sources_of(*modules: str) -> list[str]:
    """The text of each of our `modules`, and of all that they import from the package."""
    found: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in found:
            found[module], imported = _read(module)
            pending += imported
    return [found[module] for module in sorted(found) if found[module]]


@cache
def _read(module: str) -> tuple[str, list[str]]:
    stem = _PACKAGE_PARENT.joinpath(*module.split("."))
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    text = path.read_text(encoding="utf-8") if path.is_file() else ""
    imported = []
    for parent, names in _IMPORT.findall(text):
        imported.append(parent)
        if parent.count(".") < 2:  # a package, so its names may be modules
            imported += [f"{parent}.{name}" for name in re.findall(r"\w+", names)]
    return text, imported


@cache
def _writable_root() -> Path:
    root = cache_root() / "kernels"
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
    if os.access(root, os.W_OK):
        return root
    scratch = tempfile.mkdtemp(prefix="awe-kernels-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return Path(scratch)
