"""Tell which kind of file this is. Each kind translates into a document of our format."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from awe.core.errors import InputError, Problem, Source
from awe.core.located import Record
from awe.io import symbolic_awe
from awe.io.symbolic_awe_project import structure_file_of
from awe.io.variables import Variables
from awe.io.yaml_reader import read_yaml
from awe.spec.base import fold
from awe.spec.provenance import Provenance


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Record], bool]
    translate: Callable[[Record, Variables, Provenance], Record] | None


OUR_FORMAT = Format("awe", lambda document: bool({"format", "include"} & _keys(document)), None)
YAML_FORMATS = (
    OUR_FORMAT,
    Format("SymbolicAWEModels", symbolic_awe.recognises, symbolic_awe.translate),
)


def open_document(path: Path, at: Source | None, provenance: Provenance) -> tuple[Record, Format]:
    """The content of `path`, and its kind. `at` is where the file was named."""
    document = read_yaml(path, at)
    provenance.use(path)
    if not isinstance(document, Record) or not document:
        remedy = "Write blocks such as 'points:', or start from a model with 'awe new'."
        raise InputError(Problem(Source(str(path), 1), "this file describes no system", remedy))
    if "system" in _keys(document):
        structure = structure_file_of(path, document)
        if "system" in _keys(inner := read_yaml(structure, document.at("system"))):
            found = f"{structure.name!r} is not a structure file"
            raise InputError(Problem(document.at("system"), found, "Name one with 'points'."))
        provenance.use(structure)
        document = inner
    return document, next((kind for kind in YAML_FORMATS if kind.recognises(document)), OUR_FORMAT)


def _keys(document: object) -> set[str]:
    return set(map(fold, document)) if isinstance(document, Record) else {"system"}
