"""The kernel cache never runs old code, and several processes may share it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from pytest import approx

import awe

FALL = """
import sys, awe
sim = awe.Simulation(awe.SystemStructure(points=[dict(name="p", pos_cad=[0, 0, 0], extra_mass=1)]))
sim.step(1)
print(sim["vel_w"][0, 2], "sympy" in sys.modules or "matplotlib" in sys.modules)
"""

PUSH = """
import awe, strength
@awe.law
def push(p: awe.Point):
    return awe.Load([strength.force(), 0, 0], on=p)
sim = awe.Simulation(awe.SystemStructure(
    points=[dict(name="p", pos_cad=[0, 0, 0], extra_mass=1)],
    laws=[dict(law=push, ports=dict(p="p"))]
))
sim.step(1)
print(sim["vel_w"][0, 0])
"""


def start(code, folder, **variables):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", **variables}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code], cwd=folder, env=environment, **pipes)


def finish(process):
    out, errors = process.communicate()
    assert process.returncode == 0, errors
    return out.split(), errors


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def test_cold_starts_warm_starts_and_edits_of_the_package(tmp_path):
    shutil.copytree(Path(awe.__file__).parent, tmp_path / "awe")

    def fall():
        return start(FALL, tmp_path, AWE_CACHE_DIR=str(tmp_path / "cache"))

    cold = [finish(process) for process in (fall(), fall())]
    assert [float(speed) for (speed, _), _ in cold] == approx([-9.81] * 2)
    assert any("Compiling" in errors for _, errors in cold)

    finish(fall())
    (speed, heavy_imports), errors = finish(fall())
    assert (float(speed), heavy_imports, errors) == (approx(-9.81), "False", "")

    edit(
        tmp_path / "awe/laws/points.py",
        "(point.gravity - point.acc)",
        "(2 * point.gravity - point.acc)",
    )
    assert float(finish(fall())[0][0]) == approx(-19.62)

    # A callee of the compiled assembler, in another file than the function that Numba caches.
    edit(
        tmp_path / "awe/engine/kinematics.py",
        "node.vel, read(block.u)",
        "node.vel, (0.0, 0.0, 7.0)",
    )
    assert float(finish(fall())[0][0]) == 7


def test_edited_callee_of_a_users_law_takes_effect(tmp_path):
    for force in (1, 2):
        (tmp_path / "strength.py").write_text(f"def force(): return {force}")
        assert float(finish(start(PUSH, tmp_path))[0][0]) == approx(force)
