"""`awe loads`."""

from pathlib import Path
from typing import Annotated

import typer

from awe.cli import common
from awe.cli import trim_options as options
from awe.core.errors import InputError, Problem, Source, printable


def loads(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A system to trim, or a run's .nc.")],
    elevation: options.Elevation = None,
    azimuth: options.Azimuth = None,
    course: options.Course = None,
    turn_rate: options.TurnRate = None,
    steering: options.Steering = None,
    reel_speed: options.ReelSpeed = None,
    tunnel: options.Tunnel = False,
    count: Annotated[int, typer.Option(min=1, help="How many of the worst to list.")] = 12,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A figure of the shape, or a .csv.")
    ] = None,
    cut_list: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write the length of each line.")
    ] = None,
    assignments: common.Set = None,
    json: common.Json = False,
) -> None:
    """What each line carries, in a trim or at its worst in a run."""
    import awe
    from awe.io.spreadsheet import write_csv

    choice = options.Choice(elevation, azimuth, course, turn_rate, steering, reel_speed, tunnel)
    if Path(file).suffix.lower() == ".nc":
        if assignments or choice.keywords():
            found, remedy = "a finished run cannot be changed", "Give the system's file instead."
            raise InputError(Problem(Source(file), found, remedy))
        result = awe.load_result(file)
    else:
        result = choice.trim(options.open_system(file, assignments))
    carried = awe.line_loads(result)
    lines, actuators = (carried.drop_dims(other).to_pandas() for other in ("actuator", "segment"))
    if cut_list:
        write_csv(awe.cut_list(result), cut_list)
    if output:
        options.write_output(
            output, lines.reset_index, lambda: options.figures().plot_loads(result)
        )
    if json:
        common.print_json(
            {"segments": lines.to_dict("index"), "actuators": actuators.to_dict("index")}
        )
        return
    print(f"{'tension N':>10} {'strain':>8} {'margin':>7}  segment")
    for name, row in (
        lines.sort_values(["margin", "tension"], ascending=[True, False]).head(count).iterrows()
    ):
        margin = f"{row.margin:7.3g}" if row.margin == row.margin else f"{'-':>7}"
        print(f"{row.tension:10,.1f} {row.strain:8.3%} {margin}  {printable(str(name))}")
    if slack := list(lines.index[lines["slack"] > 0]):
        print(f"Slack: {', '.join(map(repr, slack))}.")
    for name, force in actuators["actuator_force"].items():
        print(f"The tapes of actuator {name!r} pull {force:,.1f} N.")
    if lines["margin"].isna().all():
        print("For margins, give the lines a 'tensile_strength' or a 'breaking_load'.")
    common.print_written(output, cut_list)
