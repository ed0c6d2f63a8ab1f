"""Read the files that a spec names, so that the spec stands on its own."""

from awe.core.errors import InputError, Problem, refuse
from awe.io.aero import read_aero
from awe.spec.provenance import Provenance
from awe.spec.system import SystemSpec


def read_assets(spec: SystemSpec, provenance: Provenance) -> SystemSpec:
    problems: list[Problem] = []
    wings = []
    for wing in spec.wings:
        try:
            wings.append(wing.replace(aero=wing.aero and read_aero(wing.aero, provenance.files)))
        except InputError as error:
            problems += error.problems
    refuse(problems)
    return spec.replace(wings=tuple(wings))
