"""Time the V3 kite's figures of eight beside SciPy's BDF, variants of it, and starts.

Name the parts to run: flight, untuned, start. The kite is in the folder that
AWE_REFERENCE_DATA names, by default ../shared/data.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import awe

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
V3 = Path(os.environ.get("AWE_REFERENCE_DATA", SHARED)) / "kites/v3/figure_eight.yaml"
FORCE_LIMIT, POSITION_LIMIT = 0.01, 0.5


def timed(system, duration, **settings):
    """A run, and its speed in CPU time. Settling is left out; all else that it does counts."""
    settings.setdefault("start", awe.Simulation(system).state)
    began = time.process_time()
    result = awe.simulate(system, duration, **settings)
    return result, duration / (time.process_time() - began)


def fastest(*flights):
    """Each flight's best of five, taken in turns so that all meet the same machine."""
    rounds = [[timed(system, 200, **settings)[1] for system, settings in flights] for _ in range(5)]
    return [max(speeds) for speeds in zip(*rounds, strict=True)]


def logged_eight(system):
    """The state 40 s into the flight, and the steering of the next 10 s."""
    sim = awe.Simulation(system)
    sim.step(40)
    start, times = sim.state, np.arange(201) * 0.05
    for _ in times[1:]:
        sim.step(0.05)
    steering = sim.result().actuator_value.sel(actuator="steering").values[1:]
    return {"start": start, "commands": {"steering": (times, steering)}}


def errors(result, reference):
    force = abs(result.tether_force / reference.tether_force - 1).values.max()
    return force, np.linalg.norm(result.pos_w - reference.pos_w, axis=2).max()


def report(label, error, speed=None):
    pace = f", {speed:.3g} times real time" if speed else ""
    print(f"  {label:30} {error[0]:6.2%} in force, {error[1]:.2f} m{pace}", flush=True)


def flight():
    system = awe.load(V3)
    timed(system, 1)
    speed = max(timed(system, 300)[1] for _ in range(3))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"300 s of eights, controlled and logged: {speed:.0f} times real time, {megabytes:.0f} MB"
    )

    print("10 s replayed, against a run 1000 times tighter:")
    replay = logged_eight(system)
    reference, _ = timed(system, 10, rtol=1e-6, **replay)
    report("default", errors(timed(system, 10, **replay)[0], reference))
    radau, _ = timed(system, 10, integrator="scipy-radau", **replay)
    report("SciPy Radau, rtol 0.001", errors(radau, reference))
    passing = []
    for rtol in (3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4):
        result, pace = timed(system, 10, integrator="scipy-bdf", rtol=rtol, **replay)
        force, position = errors(result, reference)
        report(f"SciPy BDF, rtol {rtol:g}", (force, position), pace)
        if force < FORCE_LIMIT and position < POSITION_LIMIT:
            passing.append(pace)
    print(f"Against the fastest SciPy BDF within 1% and 0.5 m: {speed / max(passing):.0f} times")

    replay["commands"]["depower"] = 0.15
    ours, tight = (timed(system, 4, rtol=r, **replay)[0].tether_force.max() for r in (1e-3, 1e-6))
    print(f"Peak force through a stall entry: off by {abs(ours / tight - 1).item():.2%}")


def with_segmented_bridles():
    """The same flight on the other structure file, in which the three tapes have other names."""
    parked = (V3.parent / "parked.yaml").read_text()
    parked = parked.replace("struc_geometry", f"{V3.parent}/struc_geometry_segmented_bridles")
    for tape in (87, 88, 89):
        parked = parked.replace(f"{tape}: {{l0", f"{tape + 38}: {{l0")
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "parked.yaml").write_text(parked)
        return awe.load(shutil.copy(V3, folder))


def untuned():
    systems = {
        "as it is": awe.load(V3),
        "segmented bridles": with_segmented_bridles(),
        "72 panels": awe.load(V3, {"wings.1.aero.panels": 72}),
        "60 tether segments": awe.load(V3, {"tethers.1.n_segments": 60}),
    }
    print("200 s of eights, and the error over 10 s replayed:")
    speeds = fastest(*((system, {}) for system in systems.values()))
    for (name, system), speed in zip(systems.items(), speeds, strict=True):
        replay = logged_eight(system)
        default, tight = (timed(system, 10, rtol=rtol, **replay)[0] for rtol in (1e-3, 1e-6))
        report(name, errors(default, tight), speed)


def process_seconds(code, repeats=1, *arguments):
    """The least CPU time of a new process that runs `code`, and its time by the clock."""
    times = []
    for _ in range(repeats):
        cpu, began = sum(os.times()[2:4]), time.perf_counter()
        subprocess.run([sys.executable, "-c", code, *arguments], check=True, capture_output=True)
        times.append((sum(os.times()[2:4]) - cpu, time.perf_counter() - began))
    return "{:.2f} s ({:.2f} s)".format(*min(times))


def start():
    def first_step(model, changes=None):
        step = f"awe.Simulation(awe.load({str(model)!r}, {changes})).step(0.05)"
        return f"import awe, os; {step}; os._exit(0)"  # Python's shutdown comes after that step

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    print("From process start, in CPU time (and by the clock):")
    print("  awe --help:", process_seconds("from awe.cli.app import main; main()", 5, "--help"))
    for name, model in (("pendulum", "pendulum"), ("V3", V3)):
        with tempfile.TemporaryDirectory() as os.environ["AWE_CACHE_DIR"]:
            print(f"  First step of the {name}, cold:", process_seconds(first_step(model)))
            print("    warm:", process_seconds(first_step(model), 5), flush=True)
            if model == V3:
                shape = {"wings.1.aero.panels": 54, "tethers.1.n_segments": 11}
                print("    with another mesh:", process_seconds(first_step(V3, shape)))
                for other in ("soft_kite", "rigid_kite"):
                    print(f"    then the unseen {other}:", process_seconds(first_step(other)))
    del os.environ["AWE_CACHE_DIR"]


if __name__ == "__main__":
    for part in sys.argv[1:] or ("flight", "untuned", "start"):
        {"flight": flight, "untuned": untuned, "start": start}[part]()
