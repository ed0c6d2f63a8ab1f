"""Time fleets of airplanes and farms of kites, beside stokesim if STOKESIM names its program.

The airplane is in the folder that AWE_REFERENCE_DATA names, by default ../shared/data.
"""

import copy
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
import yaml

import awe

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
CRAFT = Path(os.environ.get("AWE_REFERENCE_DATA", SHARED)) / "craft"
DURATION = 20.0


def fleet_file(folder, count, sensors):
    """Airplanes that glide as the reference one does, each from its own place and speed."""
    scenario = yaml.safe_load((CRAFT / "airplane_glide.yaml").read_text())
    airplane, random = scenario["world"]["crafts"].pop("craft"), np.random.default_rng(0)
    airplane["actuators"]["elv"] |= {"ang_min": 9.999, "ang_max": 10}  # stokesim takes no commands
    airplane["sensors"] = airplane["sensors"] if sensors else {}
    for k in range(count):
        scenario["world"]["crafts"][f"craft{k}"] = own = copy.deepcopy(airplane)
        own["body"]["pos0"][1] += 10.0 * k
        own["body"]["vel0"] = (random.normal(0, 2, 3) + (15, 0, 0)).tolist()
    path = Path(folder, f"fleet_{count}.yaml")
    path.write_text(yaml.dump(scenario, Dumper=yaml.CSafeDumper))
    return path


def command_seconds(*command):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run(command, check=True, capture_output=True)
    return used() - before


def timed(system, duration, **settings):
    """A run, and the CPU time of its steps and of its result."""
    simulation = awe.Simulation(system, **settings)
    began = time.process_time()
    for _ in range(round(duration / 0.05)):
        simulation.step(0.05)
    return simulation.result(), time.process_time() - began


def accuracy():
    print("Greatest distance from stokesim's fine runs, over 20 s")
    for name, case in json.loads((CRAFT / "cases.json").read_text()).items():
        latched = case["commands_latched_at_t0"].items()
        commands = {f"craft.{part}": sum(given.values()) for part, given in latched}
        run = awe.simulate(awe.load(CRAFT / f"{name}.yaml"), sample=0.1, commands=commands)
        fine = pd.read_csv(CRAFT / f"{name}_fine.csv")[["east", "north", "up"]].values
        print(f"  {name:18} {np.linalg.norm(run.body_pos_w[:, 0] - fine, axis=1).max():.3f} m")


def against_stokesim(folder, stokesim):
    print("200 airplanes for 20 s, in times real time")
    for sensors in (False, True):
        path = fleet_file(folder, 200, sensors)
        system = awe.load(path)
        timed(system, 0.1)
        run, seconds = timed(system, DURATION)
        tight, _ = timed(system, DURATION, rtol=1e-8, integrator="dop853")
        error = np.linalg.norm(run.body_pos_w - tight.body_pos_w, axis=2).max()
        ours = [sys.executable, "-c", "from awe.cli.app import main; main()", "simulate", path]
        whole = command_seconds(*ours, "-o", Path(folder, "run.nc"))
        line = f"Python {DURATION / seconds:.1f}, whole command {DURATION / whole:.1f}"
        if stokesim:
            line += f", stokesim {DURATION / command_seconds(stokesim, path):.2f}"
        print(
            f"  {'with' if sensors else 'no'} sensors: {line}; our error {error:.4f} m", flush=True
        )


def scaling(folder):
    print("CPU microseconds for one simulated second of each")
    for sensors in (False, True):
        for count in (20, 200, 2000):
            began = time.process_time()
            system = awe.load(fleet_file(folder, count, sensors))
            seconds = timed(system, 5)[1]
            setup = time.process_time() - began - seconds
            label = f"{count} airplanes{' with sensors' * sensors}"
            print(f"  {label:30} {seconds / 5 / count * 1e6:6.0f}, after {setup:.1f} s", flush=True)


def farms(folder):
    timed(awe.load("kite_farm"), 0.1)
    for count in (2, 6, 20):
        rows = [
            {"file": "soft_kite", "prefix": f"kite{k}_", "pos": [200 * (k // 5), 200 * (k % 5), 0]}
            | {"set": {"control.elevation": 28 + k % 7, "tethers.main.length": 190 + k}}
            for k in range(count)
        ]
        farm = Path(folder, "farm.yaml")
        farm.write_text(yaml.dump({"environment": {"wind": {"speed": 10}}, "attach": rows}))
        began = time.process_time()
        seconds = timed(awe.load(farm), 60)[1]
        setup = time.process_time() - began - seconds
        label = f"{count} kites"
        print(f"  {label:30} {seconds / 60 / count * 1e6:6.0f}, after {setup:.1f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        accuracy()
        against_stokesim(scratch, os.environ.get("STOKESIM"))
        scaling(scratch)
        farms(scratch)
