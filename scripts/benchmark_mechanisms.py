"""Time trees beside MuJoCo and Pinocchio, and time long chains.

    python scripts/benchmark_mechanisms.py [PYTHON]

PYTHON is an interpreter that has `mujoco` and `pin` from PyPI. Without it, only awe is timed. The
robots are in the folder that AWE_REFERENCE_DATA names, by default ../shared/data.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
URDF = Path(os.environ.get("AWE_REFERENCE_DATA", SHARED)) / "urdf"
ROBOTS = ("double_pendulum", "ur5e", "panda", "solo12", "baxter", "simple_humanoid")
SAMPLES = np.arange(1, 9) * 0.25
ACCURACY = 1e-6
STATES = 5000


def fastest(job, repeats=7):
    """CPU seconds."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        job()
        times.append(time.process_time() - began)
    return min(times)


def bare_urdf(name):
    """Without shapes, losses, limits and mimic joints, so that all three solve one problem."""
    robot = ElementTree.parse(URDF / f"{name}.urdf").getroot()
    for part in (*robot.findall("link"), *robot.findall("joint")):
        for tag in ("visual", "collision", "dynamics", "mimic", "safety_controller"):
            for element in part.findall(tag):
                part.remove(element)
        for limit in part.findall("limit"):
            limit.attrib |= {"lower": "-1e9", "upper": "1e9"}
    return ElementTree.tostring(robot, encoding="unicode")


def random_states(count):
    return np.random.default_rng(0).uniform(-1, 1, (3, STATES, count))


def time_awe(path, start):
    import awe

    system = awe.load(path)
    states = random_states(len(start))
    awe.forward_dynamics(system, *states)
    per_state = fastest(lambda: awe.forward_dynamics(system, *states)) / STATES

    def swinger(rtol):
        integrator = awe.Integrator(system, rtol=rtol)

        def swing():
            integrator.soft_reset(0.0, np.concatenate([start, np.zeros(len(start))]))
            return np.array([integrator.advance_to(t)[: len(start)] for t in SAMPLES])

        return swing

    reference = swinger(1e-10)()
    for rtol in 10.0 ** -np.arange(2, 10, 0.5):
        if np.abs((swing := swinger(rtol))() - reference).max() < ACCURACY:
            break
    return {"per_state": per_state, "swing": fastest(swing), "rtol": rtol}, reference


def time_peers(path, names, start, reference):
    import mujoco
    import pinocchio

    model = pinocchio.buildModelFromUrdf(path)
    data, neutral = model.createData(), pinocchio.neutral(model)
    states = [
        (pinocchio.integrate(model, neutral, q), u, torque)
        for q, u, torque in zip(*random_states(model.nv), strict=True)
    ]

    def one_by_one(aba=pinocchio.aba):
        for q, u, torque in states:
            aba(model, data, q, u, torque)

    per_state = fastest(one_by_one) / STATES

    world = mujoco.MjModel.from_xml_path(path)
    world.opt.integrator = mujoco.mjtIntegrator.mjINT_RK4
    world.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    state, places = mujoco.MjData(world), [world.joint(name).qposadr[0] for name in names]

    def swing():
        mujoco.mj_resetData(world, state)
        state.qpos[places], found = start, []
        for _ in SAMPLES:
            mujoco.mj_step(world, state, steps)
            found.append(state.qpos[places])
        return np.array(found)

    misses = []
    for steps in np.unique(np.geomspace(10, 5000, 70).astype(int)):
        world.opt.timestep = SAMPLES[0] / steps
        misses.append(np.abs(swing() - reference).max())
        if misses[-1] < ACCURACY:
            return {"per_state": per_state, "swing": fastest(swing), "step": world.opt.timestep}
    print(f"MuJoCo comes no nearer to the next swing than {min(misses):.1e}.", file=sys.stderr)
    return {"per_state": per_state, "swing": np.nan, "step": np.nan}


def robots(peer_python):
    print("robot: µs per state (Pinocchio); ms per 2 s swing to 1e-6 rad (MuJoCo RK4)")
    for name in ROBOTS:
        case = json.loads((URDF / f"{name}.json").read_text())
        start = case["states"][0]["q"]
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "robot.urdf").write_text(bare_urdf(name))
            ours, reference = time_awe(path, start)
            line = f"{name:16} {ours['per_state'] * 1e6:5.2f} µs, "
            line += f"{ours['swing'] * 1e3:6.2f} ms at rtol {ours['rtol']:.0e}"
            if peer_python:
                job = json.dumps([str(path), case["joint_names"], start, reference.tolist()])
                call = [peer_python, __file__, "--as-peer", job]
                theirs = json.loads(subprocess.check_output(call, cwd=folder).splitlines()[-1])
                line += f" | {theirs['per_state'] * 1e6:5.2f} µs, {theirs['swing'] * 1e3:6.2f} ms"
                line += f" at {theirs['step'] * 1e3:.2f} ms | ratios "
                line += ", ".join(f"{ours[k] / theirs[k]:.2f}" for k in ("per_state", "swing"))
            print(line, flush=True)


def chain_time(links):
    import awe

    link = {"mass": 1, "com": [0, 0, -0.5], "inertia": [0.1, 0.1, 0.01]}
    system = awe.SystemStructure(
        bodies=[{"name": f"link_{k}", **link} for k in range(links)],
        joints=[
            {"parent": f"link_{k - 1}" if k else None, "child": f"link_{k}"}
            | {"axis": np.eye(3)[k % 3], "parent_pos": [0, 0, -1]}
            for k in range(links)
        ],
    )
    states = random_states(links)[:, :200]
    awe.forward_dynamics(system, *states)
    return fastest(lambda: awe.forward_dynamics(system, *states)) / 200


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-peer"]:
        print(json.dumps(time_peers(*json.loads(sys.argv[2]))))
    else:
        robots(sys.argv[1] if len(sys.argv) > 1 else None)
        short, long = chain_time(100), chain_time(1000)
        print(
            f"100 and 1,000 links: {short * 1e6:.1f} and {long * 1e6:.0f} µs, {long / short:.1f}x"
        )
