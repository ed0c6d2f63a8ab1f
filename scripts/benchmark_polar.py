"""Time a 31-angle polar of the V3 kite, beside AeroSandbox's vortex lattice if it is installed.

The wing is in the folder that AWE_REFERENCE_DATA names, by default ../shared/data.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import awe
from awe.aero.airframe import Airframe

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
V3 = Path(os.environ.get("AWE_REFERENCE_DATA", SHARED)) / "aero/v3_cad_re5e5/aero_geometry.yaml"
ALPHAS = range(-5, 26)
VORTEX_STEP_METHOD_SECONDS = 3.6
"""TU Delft's Python code on this polar at 40 panels, tuned and warm-started, on a Cortex-A78."""


def cpu_seconds(job: Callable[[], object]) -> float:
    """The best of the runs that fit in two seconds, after one to warm up."""
    job()
    times: list[float] = []
    while len(times) < 2 or sum(times) < 2:
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def aerosandbox_angle(wing: Airframe) -> Callable[[], object]:
    """One linear, inviscid solve on the same edges, with one panel along the chord."""
    import aerosandbox as asb

    surface, airfoil = wing.surfaces[0], asb.Airfoil("naca4412")
    sections = [
        asb.WingXSec(xyz_le=le, chord=te[0] - le[0], airfoil=airfoil)
        for le, te in zip(surface.le[::-1], surface.te[::-1], strict=True)
    ]
    airplane = asb.Airplane(wings=[asb.Wing(xsecs=sections)])
    flow = asb.OperatingPoint(velocity=20, alpha=8)
    return lambda: asb.VortexLatticeMethod(
        airplane, flow, spanwise_resolution=1, chordwise_resolution=1
    ).run()


def main() -> None:
    if not V3.is_file():
        sys.exit(f"There is no {V3}. Set AWE_REFERENCE_DATA.")
    print("panels  polar (ms)  per angle (ms)  AeroSandbox (ms)  times faster")
    seconds = {}
    for panels in (20, 40, 150, 400):
        wing = awe.load_wing(V3, panels=panels)
        seconds[panels] = cpu_seconds(partial(awe.polar, wing, ALPHAS))
        per_angle = seconds[panels] / len(ALPHAS)
        row = f"{panels:6}  {seconds[panels] * 1e3:10.1f}  {per_angle * 1e3:14.3f}"
        if find_spec("aerosandbox"):
            theirs = cpu_seconds(aerosandbox_angle(wing))
            row += f"  {theirs * 1e3:16.1f}  {theirs / per_angle:12.0f}"
        print(row, flush=True)
    print(
        f"At 40 panels: {VORTEX_STEP_METHOD_SECONDS / seconds[40]:.0f} times faster than the "
        f"{VORTEX_STEP_METHOD_SECONDS} s recorded for TU Delft's Vortex-Step-Method."
    )


if __name__ == "__main__":
    main()
