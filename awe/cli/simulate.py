"""`awe simulate`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from awe.cli import common
from awe.cli.progress import progress_printer
from awe.core.errors import SolveError

if TYPE_CHECKING:
    from awe.analysis.simulation import Simulation


def simulate(
    file: common.File,
    duration: Annotated[float, typer.Option(metavar="S", help="Seconds to simulate.")] = 60.0,
    output: common.Output = None,
    sample: Annotated[float, typer.Option(metavar="DT", help="Seconds between samples.")] = 0.05,
    rtol: Annotated[float, typer.Option(help="The tolerance of each step.")] = 1e-3,
    integrator: Annotated[
        str, typer.Option(help="auto, esdirk3, esdirk4, scipy-bdf or scipy-radau.")
    ] = "auto",
    command: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Command an actuator or a winch. Repeatable."),
    ] = None,
    commands: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A table with a time column and one for each input."),
    ] = None,
    assignments: common.Set = None,
    json: common.Json = False,
) -> None:
    """Simulate a system in time. With -o, write the run as netCDF."""
    system = common.load_system(file, assignments)
    for notice in system.notices:
        common.note(f"Notice: {notice}")

    from awe.analysis.simulate import run
    from awe.analysis.simulation import Simulation
    from awe.core.files import require_writable
    from awe.io.commands import read_commands
    from awe.io.results import write_result

    given: dict[str, Any] = read_commands(commands) if commands else {}
    given |= common.parse_assignments(command, "--command")
    if output:
        require_writable(output)
    simulation = Simulation(system, rtol=rtol, integrator=integrator)
    try:
        with suppress(SolveError):  # the simulation keeps the status and the message
            show = progress_printer()
            for time in run(simulation, duration, sample, given):
                show(f"{time:.1f} of {duration:g} s")
    except KeyboardInterrupt:
        simulation.status = "interrupted"
        simulation.message = f"Interrupted at t = {simulation.time:.2f} s."
    if output:
        write_result(simulation.result(), output)
    if json:
        common.print_json({**_summary(simulation), "output": output})
    else:
        _print_summary(_summary(simulation), output)
    if simulation.status != "ok":
        common.note(simulation.message)
        raise typer.Exit(1)


def _summary(simulation: "Simulation") -> dict[str, Any]:
    system = simulation.system
    summary: dict[str, Any] = {
        "status": simulation.status,
        "message": simulation.message,
        "duration": simulation.time,
        "real_time_factor": simulation.real_time_factor,
        "steps": simulation.stepper.control["steps"].item(),
    }
    if simulation.status in ("failed", "interrupted"):
        return summary
    summary["tether_force"] = dict(zip(system.tethers, simulation["tether_force"], strict=True))
    summary["wings"] = {
        wing: {
            key: simulation[key][k] for key in ("elevation", "azimuth", "alpha", "apparent_speed")
        }
        for k, wing in enumerate(system.wings)
    }
    return summary


def _print_summary(summary: dict[str, Any], output: Path | None) -> None:
    lines = [
        f"Simulated {summary['duration']:g} s in {summary['steps']:,} steps, "
        f"at {summary['real_time_factor']:.3g} times real time."
    ]
    for name, force in summary.get("tether_force", {}).items():
        lines.append(f"At the end, tether {name!r} pulls {force:,.1f} N.")
    for name, wing in summary.get("wings", {}).items():
        lines.append(
            f"Wing {name!r} is at elevation {wing['elevation']:.1f}°, "
            f"azimuth {wing['azimuth']:.1f}°, "
            f"with alpha {wing['alpha']:.1f}° in {wing['apparent_speed']:.1f} m/s of air."
        )
    lines.append(f"Wrote {output}." if output else "Add -o run.nc to keep the run.")
    print("\n".join(lines))
