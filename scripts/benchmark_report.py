"""Size and CPU time of reports, through the command and in Python."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

import awe
from awe.io.results import write_result
from awe.plots.report import save_gif

DATA = Path(os.environ.get("AWE_REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))
COMMAND = [sys.executable, "-c", "from awe.cli.app import main; main()", "report"]


def fleet(count: int) -> awe.SystemStructure:
    random = np.random.default_rng(0)
    bodies = [
        {"name": f"body{k}", "mass": 2, "inertia": [0.2, 0.3, 0.45]}
        | {key: random.normal(size=3).tolist() for key in ("pos", "vel_w", "omega_b")}
        for k in range(count)
    ]
    return awe.SystemStructure(bodies=bodies, environment={"gravity": 0})


def measure(label: str, source: Path | str, output: Path) -> None:
    before = os.times()
    subprocess.run([*COMMAND, source, "-o", output], check=True, capture_output=True)
    after, began = os.times(), process_time()
    (save_gif if output.suffix == ".gif" else awe.report)(source, output)
    command = sum(after[2:4]) - sum(before[2:4])
    print(
        f"{label}: {output.stat().st_size / 1e6:.1f} MB, {command:.1f} s by the command, "
        f"{process_time() - began:.1f} s in Python",
        flush=True,
    )


with TemporaryDirectory() as name:
    run, page = Path(name, "run.nc"), Path(name, "page.html")
    awe.report("soft_kite")  # compiles and imports
    measure("The model soft_kite", "soft_kite", page)
    for label, system, seconds in (
        ("Ten minutes of the V3", awe.load(DATA / "kites/v3/figure_eight.yaml"), 600),
        ("An hour of pumping_cycle", awe.load("pumping_cycle"), 3600),
        ("A minute of 300 free bodies", fleet(300), 60),
        ("A minute of soft_kite", awe.load("soft_kite"), 60),
    ):
        write_result(awe.simulate(system, seconds), run)
        measure(label, run, page)
    measure("That minute as a GIF", run, Path(name, "run.gif"))
