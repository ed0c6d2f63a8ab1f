"""The integrators by name."""

from awe.core.errors import InputError, Problem, Source, suggest
from awe.engine.machine import Machine
from awe.engine.model import Model, State
from awe.solvers.stepper import Stepper
from awe.solvers.tableaus import ESDIRK3, ESDIRK4

_COMPILED = {"esdirk3": ESDIRK3, "esdirk4": ESDIRK4}
_STRICTNESS = {"esdirk3": 1.0, "esdirk4": 0.02}
"""The fourth-order pair's estimate is too small at long steps, and errors of free swings add up."""
_SCIPY = {"scipy-bdf": "BDF", "scipy-radau": "Radau"}
INTEGRATORS = ("auto", *_COMPILED, *_SCIPY)
_SMOOTH_COUPLING = 1e-7
"""SciPy needs loads that depend on the state alone, whatever its own tolerance."""


def check_integrator(name: str) -> str:
    if (folded := str(name).lower().replace("_", "-")) not in INTEGRATORS:
        found = f"no integrator is named {name!r}"
        raise InputError(Problem(Source(path="integrator"), found, suggest(folded, INTEGRATORS)))
    return folded


def make_stepper(name: str, model: Model, start: State, rtol: float) -> Stepper:
    if name in _SCIPY:
        from awe.solvers.scipy_stepper import ScipyStepper

        machine = Machine(model, start, min(rtol, _SMOOTH_COUPLING))
        return ScipyStepper(machine, start.t, _SCIPY[name], rtol)
    if name == "auto":
        # Air damps a flying wing, so it forgets its errors. A free swing adds them up.
        name = "esdirk3" if model.couplings else "esdirk4"
    return Stepper(Machine(model, start, rtol), start.t, _COMPILED[name], rtol * _STRICTNESS[name])
