"""How a run ended, and how the cases of other results came out."""

from collections import Counter
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from awe.plots.report.markup import notice

if TYPE_CHECKING:
    import xarray as xr

_ENDINGS = {
    "stopped": ("warning", "A plugin stopped this run."),
    "interrupted": ("warning", "This run was interrupted."),
    "unfinished": ("warning", "This run is unfinished."),
}
_FAILURE = ("bad", "This run failed.")


def ending(run: "xr.Dataset") -> tuple[str, str, str] | None:
    """Of a run that ended early: how grave that is, a heading, and the cause."""
    if (status := run.attrs.get("status", "ok")) == "ok":
        return None
    return *_ENDINGS.get(status, _FAILURE), run.attrs.get("message", "")


def verdict(run: "xr.Dataset") -> Element | None:
    if not (early := ending(run)):
        return None
    level, heading, cause = early
    caveat = " Its last samples may be wrong." * (run.attrs["status"] == "failed")
    return notice(level, heading, f"{cause} The figures are of the time up to then.{caveat}")


def without_runaway(run: "xr.Dataset") -> "xr.Dataset":
    """The last sample of a solve that failed may be of any size, and would swamp the rest."""
    is_suspect = run.attrs.get("status") == "failed" and run.sizes["time"] > 1
    return run.isel(time=slice(-1)) if is_suspect else run


def status_counts(result: "xr.Dataset", noun: str) -> dict[str, str]:
    """As key figures, the commonest first."""
    counts = Counter(result["status"].values.flat).most_common()
    return {f"{noun}: {status.replace('_', ' ')}": f"{count:,}" for status, count in counts}
