"""The parts of a report that describe a system, whatever was done with it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

from awe.core.errors import printable
from awe.plots.report.markup import (
    bullets,
    download,
    element,
    notice,
    picture,
    quantity,
    remark,
    table,
    tiles,
)
from awe.plots.report.page import Part
from awe.structure.findings import findings
from awe.structure.summary import mass_budget
from awe.structure.system import SystemStructure

if TYPE_CHECKING:
    import xarray as xr

MOST_DRAWN = 3
_MOST_INPUT_SHOWN = 100_000


def system_parts(system: SystemStructure, run: "xr.Dataset | None" = None) -> Iterator[Part]:
    yield Part("system", "System", lambda: make_up(system))
    yield Part("frames", "Frames", lambda: _frames(system, run))
    if any(wing.surface_b for wing in system.wings.values()):
        yield Part("polars", "Polars", lambda: _polars(system))


def input_part(text: Callable[[], str]) -> Part:
    def make() -> Iterator[Element]:
        whole = text()
        content = whole.encode(errors="backslashreplace")
        yield download("Save the whole input, as one file for awe", "input.yaml", content)
        if len(whole) <= _MOST_INPUT_SHOWN:
            yield element("details", element("summary", "Show it"), element("pre", whole))

    return Part("input", "Input", make)


def system_figures(system: SystemStructure) -> dict[str, str]:
    figures = {"Total mass": quantity(system.mass, "kg")}
    surfaces = {name: wing.surface_b for name, wing in system.wings.items() if wing.surface_b}
    for name, surface in list(surfaces.items())[:MOST_DRAWN]:
        of = f", {name}" * (len(surfaces) > 1)
        figures[f"Projected area{of}"] = quantity(surface.projected_area, "m²")
        figures[f"Span{of}"] = quantity(surface.span, "m")
        if surface.projected_area > 1e-9:
            figures[f"Projected aspect ratio{of}"] = quantity(
                surface.span**2 / surface.projected_area
            )
    if lengths := [tether.length for tether in system.tethers.values()]:
        figures["Longest tether" if lengths[1:] else "Tether length"] = quantity(max(lengths), "m")
    if (wind := system.environment.wind).speed:
        height = f" at {wind.height:g} m" * (wind.profile != "uniform")
        figures[f"Wind{height}"] = quantity(wind.speed, "m/s")
    if not surfaces:
        blocks = ("points", "segments", "bodies", "joints", "craft")
        counts = {block.capitalize(): len(getattr(system, block)) for block in blocks}
        figures |= {label: f"{count:,}" for label, count in counts.items() if count}
    return figures


def masses(system: SystemStructure) -> Element:
    budget = dict(sorted(mass_budget(system).items(), key=lambda entry: -entry[1]))
    shares = [100 * mass / system.mass for mass in budget.values()]
    return table({"mass of": list(budget), "kg": list(budget.values()), "share (%)": shares})


def polar_pictures(polar: "xr.Dataset", of: str = "") -> Iterator[Element]:
    from awe.plots.polar import plot_loading, plot_polar

    if failed := int((polar.status == "failed").sum()):
        yield notice("bad", f"{failed} of {polar.status.size} points failed.", "They are left out.")
    yield picture(plot_polar(polar), f"The coefficients{of}.")
    yield picture(plot_loading(polar), f"The loading along the span{of}.")


def make_up(system: SystemStructure) -> Iterator[Element]:
    yield tiles(system_figures(system))
    if system.mass:
        yield masses(system)
    if system.notices:
        yield element("h3", "Where the system departs from its files")
        yield bullets(system.notices)


def _frames(system: SystemStructure, run: "xr.Dataset | None") -> Iterator[Element]:
    from awe.plots import frame_drift, frames, tree

    found = findings(system)
    for finding in found:
        # A report is sent to others, who have no use for its maker's folders.
        at = replace(finding.at, file=finding.at.file and Path(finding.at.file).name)
        yield notice("warning", printable("" if run is not None else at), finding.message)
    if not found:
        yield notice("good", "No findings.", "The checks of geometry and mass find no likely slip.")
    if bodies := list(system.carriers.values()):
        yield table(
            {
                "wing or body": [body.name for body in bodies],
                "mass (kg)": [body.mass for body in bodies],
                "centre of mass, CAD (m)": [body.com_cad for body in bodies],
                "principal inertia (kg m²)": [body.inertia_principal for body in bodies],
                "origin, world (m)": [body.pos_w for body in bodies],
            }
        )
    is_jointed = bool(system.spec.joints or system.spec.loops or system.spec.frames)
    if is_jointed:
        yield picture(tree.plot_tree(system), "The joints as placed, and the tree of frames.")
    drawn = list(system.wings.values()) or ([] if is_jointed else bodies)
    if not bodies:
        yield picture(frames.plot_chain(system, None), "The system as drawn, and as placed.")
    for body in drawn[: MOST_DRAWN if system.wings else 1]:
        name = repr(body.name)
        yield picture(frames.plot_chain(system, body), f"From CAD to the world, for {name}.")
        if body.name in system.wings:
            yield picture(frames.plot_views(system, body), f"In the body frame of {name}.")
        if run is not None and not body.rigid and run.sizes["time"] > 1:
            caption = f"How far the frame of {name} strays as the wing deforms."
            yield picture(frame_drift.plot_drift(system, body, run), caption)
    if len(drawn) > (MOST_DRAWN if system.wings else 1):
        yield remark("The command 'awe frames --wing NAME' draws the others.")


def _polars(system: SystemStructure) -> Iterator[Element]:
    from awe.analysis.polar import polar
    from awe.io.wing import load_wing

    names = [name for name, wing in system.wings.items() if wing.surface_b]
    for name in names[:MOST_DRAWN]:
        result = polar(load_wing(system, wing=name))
        of = f" of wing {name!r}, alone and as drawn, at {float(result.speed):g} m/s"
        yield from polar_pictures(result, of)
    if len(names) > MOST_DRAWN:
        yield remark("The command 'awe polar --wing NAME' gives those of the other wings.")
