"""`awe frames`."""

from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

from awe.cli import common
from awe.core.errors import InputError, Problem, Source, suggest


class Figure(StrEnum):
    chain = auto()
    views = auto()
    inertia = auto()
    steps = auto()
    tree = auto()
    drift = auto()


Show = typer.Option(
    help="chain: CAD, body and world. views: front, side and top. inertia: its ellipsoid. "
    "steps: each step of each transform. tree: joints, loops and the tree of frames. "
    "drift: a particle wing's frame in a result (.nc)."
)


def frames(
    file: common.File,
    output: common.Output = None,
    show: Annotated[Figure | None, Show] = None,
    wing: Annotated[str | None, typer.Option(help="The wing or body. Unset: the first.")] = None,
    changes: common.Set = None,
    json: common.Json = False,
) -> None:
    """Draw a system's frames. FILE may also be a result of `awe simulate`."""
    from awe.io.load import load_text
    from awe.io.results import load_result
    from awe.structure.summary import summary

    run = load_result(file) if Path(file).suffix.lower() == ".nc" else None
    if run is None:
        system = common.load_system(file, changes)
    elif changes or "input" not in run.attrs:
        found = "a result is drawn as it was run" if changes else "this result holds no system"
        raise InputError(Problem(Source(file), found, "Give the system's own file."))
    else:
        system = load_text(run.attrs["input"], file)
    if wing is not None and wing not in system.carriers:
        found, remedy = f"there is no wing or body {wing!r}", suggest(wing, system.carriers)
        raise InputError(Problem(Source(path="--wing"), found, remedy))
    body = system.carriers.get(wing or next(iter(system.carriers), ""))
    jointed = system.spec.joints or system.spec.loops or system.spec.frames
    usual = Figure.tree if jointed and not wing else Figure.chain
    show = show or (usual if run is None else Figure.drift)

    from awe.plots import frame_drift, frames, tree
    from awe.plots.saving import save_figure

    if show is Figure.tree:
        figure = tree.plot_tree(system)
    elif show is not Figure.drift:
        figure = getattr(frames, f"plot_{show}")(system, body)
    elif run is None:
        remedy = "Give the file that `awe simulate -o run.nc` writes."
        raise InputError(Problem(Source(file), "drift needs a result", remedy))
    else:
        figure = frame_drift.plot_drift(system, body, run)
    output = output or Path(f"{Path(file).stem}_{show}.png")
    save_figure(figure, output)
    data = summary(system)
    if json:
        common.print_json({"output": output, **data})
        return
    for found in data["findings"]:
        common.note(f"{found['at']}: {found['message']}")
    print(f"Wrote {output}.")
