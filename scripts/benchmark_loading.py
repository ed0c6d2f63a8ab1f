"""Time `awe check` on the V3 kite, on large files, and on files that are past a limit.

The kite is in the folder that AWE_REFERENCE_DATA names, by default ../shared/data.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
V3 = Path(os.environ.get("AWE_REFERENCE_DATA", SHARED)) / "kites/v3/parked.yaml"
CHECK = [str(Path(sys.executable).with_name("awe")), "check"]
LOAD = [sys.executable, "-c", "import awe, sys; awe.load(sys.argv[1])"]
TETHER = "points: [{pos_cad: [0, 0, 0], type: STATIC}, {pos_cad: [0, 0, 9]}]\ntethers:\n"


def chain(count: int) -> str:
    """Points in a row, with a segment between each pair."""
    point = "- {{name: p{0}, pos_cad: [{0}.5, 0.25, -1.5], type: DYNAMIC, extra_mass: 0.1}}\n"
    segment = "- {{name: s{0}, point_i: p{0}, point_j: p{1}, diameter_mm: 2, density: 724}}\n"
    points = "".join(map(point.format, range(count)))
    segments = "".join(map(segment.format, range(count - 1), range(1, count)))
    return f"points:\n{points}segments:\n{segments}"


def past_limits() -> dict[str, str]:
    aliases = [f"v{k}: &v{k} [{', '.join([f'*v{k - 1}'] * 9)}]" for k in range(1, 30)]
    variables = [f"  v{k}: [{', '.join([f'v{k - 1}'] * 9)}]" for k in range(1, 20)]
    return {
        "size": "#" * 17_000_000,
        "nesting": "points: " + "[" * 1_000_000,
        "aliases": "\n".join(["v0: &v0 [1]", *aliases]),
        "variables": "\n".join(["points: []", "variables:", "  v0: [1]", *variables]),
        "segments": TETHER + "- {start_point: 1, end_point: 2, n_segments: 99999}\n" * 1000,
        "panels": "wings: [{dynamics_type: RIGID_DYNAMICS, aero: {panels: 1000000000}}]",
    }


def report(label: str, command: list[str], file: Path, status: int) -> None:
    """The best of three whole processes."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        process = subprocess.Popen([*command, file], stdout=quiet, stderr=quiet)
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
        if process.returncode != status:
            sys.exit(f"{label}: exit status {process.returncode}, not {status}")
        runs.append((time.perf_counter() - start, usage.ru_maxrss))
    seconds, memory = min(runs)
    megabytes = memory / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{label:<34}{seconds:6.2f} s{megabytes:6.0f} MB")


def main() -> None:
    if V3.is_file():
        report("load the V3", LOAD, V3, 0)
        report("check the V3", CHECK, V3, 0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "kite.yaml"
        for count in 10_000, 20_000, 40_000:
            file.write_text(chain(count))
            report(f"load {count:,} points and segments", LOAD, file, 0)
        file.write_text(chain(10_000))
        report("check 10,000 points and segments", CHECK, file, 0)
        for limit, text in past_limits().items():
            file.write_text(text)
            report(f"refuse: {limit}", CHECK, file, 2)


if __name__ == "__main__":
    main()
