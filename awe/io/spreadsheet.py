"""Tables for a spreadsheet."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from awe.core.files import atomic_path

if TYPE_CHECKING:
    import pandas as pd


def write_csv(table: "pd.DataFrame", path: str | Path) -> None:
    with atomic_path(path) as scratch:
        safe = table.map(_as_text).rename(columns=_as_text)
        safe.to_csv(scratch, index=False, float_format="%.10g")


def _as_text(cell: Any) -> Any:
    """A leading quote keeps a spreadsheet from running a name as a formula."""
    return (
        f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ")[:1] in tuple("=+-@\t\r") else cell
    )
