"""Read a mesh file as triangles in the CAD frame."""

from pathlib import Path

import numpy as np

from awe.core.arrays import Floats
from awe.core.errors import InputError, Problem, Source
from awe.io.text import require_file
from awe.spec.mesh import Mesh

MESH_SUFFIXES = (".obj", ".stl", ".ply", ".gltf", ".glb")
MAX_MESH_BYTES = 100_000_000


def read_triangles(path: Path, mesh: Mesh, at: Source) -> Floats:
    """The corners, (triangles, 3, 3), of every part of the file. `at` is where it was named."""
    if path.suffix.lower() not in MESH_SUFFIXES:
        found = f"{path.name!r} is not a kind of mesh that awe reads"
        raise InputError(Problem(at, found, f"Export it as one of {', '.join(MESH_SUFFIXES)}."))
    require_file(path, at, MAX_MESH_BYTES)
    import trimesh

    try:
        shape = trimesh.load_scene(path, skip_materials=True, process=False).to_mesh()
        corners = np.array(shape.triangles, float)
    except Exception as error:  # each of trimesh's parsers fails in its own way
        found = f"{str(path)!r} cannot be read as a mesh: {error}"
        raise InputError(Problem(at, found, "Export it again.")) from None
    if not (len(corners) and np.isfinite(corners).all() and shape.area > 0):
        found = f"{str(path)!r} holds no triangles, or coordinates that are not finite"
        raise InputError(Problem(at, found, "Export its surfaces again."))
    if mesh.solid:
        shape.merge_vertices(merge_tex=True, merge_norm=True)
        if not (shape.is_watertight and shape.is_winding_consistent):
            found = (
                f"{str(path)!r} is open, or its faces do not all look outwards: it has no volume"
            )
            raise InputError(Problem(mesh.at("solid"), found, "Close it, or take it as a shell."))
    return mesh.to_cad(corners)
