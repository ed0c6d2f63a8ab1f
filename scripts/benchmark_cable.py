"""Time a swinging cable beside MuJoCo and MoorDyn, and time it as it grows.

The peers run if they can be imported: `pip install mujoco moordyn`. The cable and its reference
paths are in the folder that AWE_REFERENCE_DATA names, by default ../shared/data.
"""

import json
import math
import os
import tempfile
import time
import tracemalloc
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import awe

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
FOLDER = Path(os.environ.get("AWE_REFERENCE_DATA", SHARED)) / "cable"
CASE = json.loads((FOLDER / "case.json").read_text())
LENGTH, EA, DAMPING = CASE["unstretched_length_m"], CASE["EA_N"], CASE["damping_BA_N_s"]
PER_LENGTH, END_MASS, GRAVITY = CASE["mass_per_length_kg_m"], CASE["end_mass_kg"], 9.81
SAMPLE, SAMPLES = 0.1, 200
LIMIT = 0.012
ROUNDS = 3
CPU_PER_RUN = 2.0
"""A slower peer is timed, and checked, over the part of the swing that it flies in this time."""

# Steps in a sample, by segments: about the fewest that are stable, and stay within the limit.
MUJOCO_STEPS = {"Euler": {20: 98, 100: 465, 500: 2972}, "discrete": {20: 100, 100: 100, 500: 100}}
MOORDYN_STEPS = {20: 61, 100: 299, 500: 1549}
MOORDYN_INPUT = """--- MoorDyn input ---
A swinging cable
--- LINE TYPES ---
Name Diam Mass/m EA BA/-zeta EI Cd Ca CdAx CaAx
(-) (m) (kg/m) (N) (N-s) (N-m^2) (-) (-) (-) (-)
cable {diameter_m} {mass_per_length_kg_m} {EA_N} {damping_BA_N_s} 0 0 0 0 0
--- POINTS ---
ID Attachment X Y Z Mass Volume CdA Ca
(#) (-) (m) (m) (m) (kg) (m^3) (m^2) (-)
1 Fixed 0 0 0 0 0 0 0
2 Free {end} {end_mass_kg} 0 0 0
--- LINES ---
ID LineType AttachA AttachB UnstrLen NumSegs Outputs
(#) (-) (#) (#) (m) (-) (-)
1 cable 1 2 {unstretched_length_m} {count} -
--- OPTIONS ---
{step} dtM
RK4 tScheme
9.81 g
0 WtrDnsty
1000 WtrDpth
0 TmaxIC
1 disableOutput
1 disableOutTime
--- END ---
"""


def start_positions(count):
    """On a straight line, with each segment stretched by the weight that hangs on it."""
    angle, rest = math.radians(CASE["release_angle_deg"]), LENGTH / count
    hanging = END_MASS + PER_LENGTH * (LENGTH - (np.arange(count) + 0.5) * rest)
    along = np.cumsum([0, *(rest * (1 + GRAVITY * math.cos(angle) * hanging / EA))])
    return np.outer(along, [math.sin(angle), 0, -math.cos(angle)])


def cable(count):
    points = [
        {"name": f"p{k}", "pos_cad": p} for k, p in enumerate(start_positions(count).tolist())
    ]
    points[0]["type"], points[-1]["extra_mass"] = "STATIC", END_MASS
    line = {"unit_stiffness": EA, "unit_damping": DAMPING, "mass_per_length": PER_LENGTH}
    segments = [
        {"point_i": f"p{k}", "point_j": f"p{k + 1}", "l0": LENGTH / count, **line}
        for k in range(count)
    ]
    return awe.SystemStructure(environment={"air_density": 0}, points=points, segments=segments)


# Each of the three yields a function that advances by a sample and returns the end's position.


@contextmanager
def in_awe(system):
    sim = awe.Simulation(system, log=False)

    def advance():
        sim.step(SAMPLE)
        return sim["pos_w"][-1]

    yield advance


@contextmanager
def in_mujoco(count, method):
    """Point masses on spring-damper tendons."""
    import mujoco

    rest, steps = LENGTH / count, MUJOCO_STEPS[method][count]
    masses = np.full(count + 1, PER_LENGTH * rest)
    masses[-1] += END_MASS - masses[-1] / 2
    slides = "".join(f'<joint type="slide" axis="{axis}"/>' for axis in ("1 0 0", "0 1 0", "0 0 1"))
    bodies = "".join(
        f'<body pos="{x} {y} {z}">{slides}<site name="s{k}"/>'
        f'<inertial pos="0 0 0" mass="{masses[k]}" diaginertia="1 1 1"/></body>'
        for k, (x, y, z) in enumerate(start_positions(count))
        if k
    )
    tendons = "".join(
        f'<spatial stiffness="{EA / rest}" damping="{DAMPING / rest}" springlength="0 {rest}">'
        f'<site site="s{k}"/><site site="s{k + 1}"/></spatial>'
        for k in range(count)
    )
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option timestep="{SAMPLE / steps}" integrator="{method}"/>'
        f'<worldbody><site name="s0"/>{bodies}</worldbody><tendon>{tendons}</tendon></mujoco>'
    )
    data = mujoco.MjData(model)

    def advance():
        mujoco.mj_step(model, data, steps)
        return model.body_pos[-1] + data.qpos[-3:]

    yield advance


@contextmanager
def in_moordyn(count):
    import moordyn

    start = start_positions(count)
    end = " ".join(map(str, start[-1]))
    text = MOORDYN_INPUT.format(end=end, count=count, step=SAMPLE / MOORDYN_STEPS[count], **CASE)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "cable.txt").write_text(text)
        with without_output():
            system = moordyn.Create(str(path))
            moordyn.SetVerbosity(system, moordyn.LEVEL_NONE)
            moordyn.Init(system, [], [])
        # It starts a line as a catenary, so the straight start goes in through its saved state.
        line, state = moordyn.GetLine(system, 1), moordyn.Serialize(system)
        for k in range(1, count):
            sagging = np.array(moordyn.GetLineNodePos(line, k))
            state = state.replace(sagging.tobytes(), start[k].tobytes())
        moordyn.Deserialize(system, state)
        bob, times = moordyn.GetPoint(system, 2), iter(np.arange(SAMPLES) * SAMPLE)

        def advance():
            moordyn.Step(system, [], [], next(times), SAMPLE)
            return moordyn.GetPointPos(bob)

        yield advance
        moordyn.Close(system)


@contextmanager
def without_output():
    """Of compiled code too."""
    terminal = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(terminal, 1)
            os.close(terminal)


def swing(setting):
    """The end's path, and the CPU seconds for each simulated second."""
    with setting() as advance:
        began, path = time.process_time(), []
        while len(path) < SAMPLES and time.process_time() - began < CPU_PER_RUN:
            path.append(advance())
        return np.array(path), (time.process_time() - began) / (SAMPLE * len(path))


def race(count):
    settings = {"awe": partial(in_awe, cable(count))}
    if find_spec("mujoco"):
        settings |= {f"MuJoCo {name}": partial(in_mujoco, count, name) for name in MUJOCO_STEPS}
    if find_spec("moordyn"):
        settings["MoorDyn RK4"] = partial(in_moordyn, count)
    reference = np.loadtxt(FOLDER / f"moordyn_rk4_n{count}.csv", delimiter=",", skiprows=2)[:, 1:]
    rounds = [[swing(setting) for setting in settings.values()] for _ in range(ROUNDS)]
    print(f"{count} segments, in ms of CPU for a simulated second:")
    costs = {}
    for name, runs in zip(settings, zip(*rounds, strict=True), strict=True):
        path, costs[name] = min(runs, key=lambda run: run[1])
        miss = np.linalg.norm(path - reference[: len(path)], axis=1).max()
        verdict = f"{miss * 1e3:5.2f} mm off in {len(path) * SAMPLE:.1f} s"
        print(f"  {name:16} {costs[name] * 1e3:8.2f}, {verdict}{' (too far)' * bool(miss > LIMIT)}")
    ours = costs.pop("awe")
    if costs:
        print(f"  {min(costs.values()) / ours:.0f} times faster than the best of them", flush=True)


def growth():
    print("For each segment:")
    for count in (500, 1000, 2000, 5000):
        began = time.process_time()
        sim = awe.Simulation(cable(count), log=False)
        built, counts, costs = time.process_time() - began, sim.stepper.control[0], []
        for _ in range(5):
            began, steps = time.process_time(), counts["steps"]
            sim.step(1)
            costs.append((time.process_time() - began) / (counts["steps"] - steps))
        tracemalloc.start()
        awe.Simulation(cable(count), log=False).step(SAMPLE)
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"  {count:5} segments: {np.median(costs) / count * 1e6:.2f} µs a step, "
            f"{memory / count / 1e3:.1f} kB at the peak, {built / count * 1e6:.0f} µs to build",
            flush=True,
        )


if __name__ == "__main__":
    for segments in MOORDYN_STEPS:
        race(segments)
    growth()
