"""`awe plot`."""

from pathlib import Path
from typing import Annotated

import typer

from awe.cli import common


def plot(
    result: Annotated[Path, typer.Argument(metavar="RUN", help="A result of `awe simulate`.")],
    output: common.Output = None,
    json: common.Json = False,
) -> None:
    """Draw a result. Without -o, the figure is a PNG beside it."""
    from awe.io.results import load_result
    from awe.plots.run import plot_run
    from awe.plots.saving import save_figure

    output = output or result.with_suffix(".png")
    save_figure(plot_run(load_result(result)), output)
    if json:
        common.print_json({"output": output})
    else:
        print(f"Wrote {output}.")
