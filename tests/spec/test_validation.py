import numpy as np
import pytest

import awe
from awe.spec.lines import Segment
from awe.spec.points import Point

SOUND = """
points:
  - {name: anchor, pos_cad: [0, 0, 0], type: STATIC}
  - {name: bob, pos_cad: [0, 0, -2], extra_mass: 1}
segments:
  - {name: line, point_i: anchor, point_j: bob, unit_stiffness: 100}
bodies:
  - {name: block, pos: [1, 0, 0], mass: 1, inertia: [1, 2, 2.5]}
"""


def problems_of(path):
    with pytest.raises(awe.InputError) as raised:
        awe.load(path)
    return raised.value.problems


@pytest.mark.parametrize(
    ("old", "new", "line", "path", "words"),
    [
        ("extra_mass", "extra_mas", 3, "points.bob.extra_mas", "Did you mean 'extra_mass'?"),
        ("extra_mass", "mass", 3, "points.bob.mass", "Did you mean 'extra_mass'?"),
        ("segments:", "segmnts:", 4, "segmnts", "Did you mean 'segments'?"),
        ("bodies:", "variabels:", 6, "variabels", "Did you mean 'variables'?"),
        ("point_j: bob", "point_j: bobb", 5, "segments.line.point_j", "Did you mean 'bob'?"),
        ("extra_mass: 1", "extra_mass: -1", 3, "points.bob.extra_mass", "0 or more"),
        ("extra_mass: 1", "extra_mass: .nan", 3, "points.bob.extra_mass", "finite"),
        ("extra_mass: 1", "extra_mass: NaN", 3, "points.bob.extra_mass", "not a number"),
        ("extra_mass: 1", "extra_mass: true", 3, "points.bob.extra_mass", "not a number"),
        ("extra_mass: 1", "extra_mass: 1e200", 3, "points.bob.extra_mass", "too large"),
        ("extra_mass: 1", "extra_mass: 1 m", 3, "points.bob.extra_mass", "converted to kg"),
        ("extra_mass: 1", "extra_mass: 1,5", 3, "points.bob.5", "decimals with a point"),
        ("extra_mass: 1", "extra_mass: 1, Extra_Mass: 2", 3, "points.bob.Extra_Mass", "twice"),
        ("extra_mass: 1", "extra_mass: 0", 3, "points.bob", "free to move but has no mass"),
        ("[0, 0, -2]", "[0, -2]", 3, "points.bob.pos_cad", "three numbers"),
        ("[0, 0, -2]", "[0, 0, 0]", 5, "segments.line", "in one place"),
        ("pos_cad: [0, 0, -2], ", "", 3, "points.bob", "'pos_cad' is missing"),
        ("STATIC", "fixed", 2, "points.anchor.type", "DYNAMIC, STATIC"),
        (", unit_stiffness: 100", "", 5, "segments.line", "no stiffness"),
        ("100}", "100, youngs_modulus: 1}", 5, "segments.line.youngs_modulus", "both given"),
        ("[1, 2, 2.5]", "[1, -1, 1]", 7, "bodies.block.inertia", "no body has"),
        ("[1, 2, 2.5]", "[1, 1, 3]", 7, "bodies.block.inertia", "sum of the other two"),
        ("[1, 2, 2.5]", "[0, 1, 1]", 7, "bodies.block.inertia", "no inertia about one axis"),
    ],
)
def test_a_fault_has_its_line_path_and_remedy(write, old, new, line, path, words):
    file = write(SOUND.replace(old, new))
    (problem,) = problems_of(file)
    assert (problem.at.file, problem.at.line, problem.at.path) == (str(file), line, path)
    assert words in str(problem)


def test_bad_values_and_unknown_names_come_together_in_file_order(write):
    text = SOUND.replace("extra_mass", "extr_mass").replace("_i: anchor", "_i: ancor")
    assert [p.at.line for p in problems_of(write(text.replace("mass: 1, i", "mass: -1, i")))] == [
        3,
        5,
        7,
    ]


def test_a_name_is_unique_in_its_block(write):
    (problem,) = problems_of(
        write(SOUND.replace("name: bob", "name: anchor").replace("_j: bob", "_j: anchor"))
    )
    assert problem.at.line == 3
    assert "kite.yaml:2" in problem.found


def test_code_takes_specs_mappings_and_arrays_alike():
    system = awe.SystemStructure(
        points=[
            Point(name="anchor", pos_cad=np.zeros(3), type="static"),
            {"name": 7, "pos_cad": (0, 0, "-20 dm"), "extra_mass": np.float64(1)},
        ],
        segments=[Segment(name="line", point_i="anchor", point_j=7, unit_stiffness="1 kN")],
    )
    assert list(system.points) == ["anchor", "7"]
    assert (system.segments["line"].l0, system.segments["line"].unit_stiffness) == (2, 1000)


def test_a_fault_in_code_is_named_by_its_path():
    with pytest.raises(awe.InputError, match=r"^points.knot: 'knot' is free to move"):
        awe.SystemStructure(points=[{"name": "knot", "pos_cad": [0, 0, 0]}])


def test_a_number_is_a_row_number_unless_rows_have_numbers_for_names(write):
    assert awe.load(write(SOUND.replace("_j: bob", "_j: 2"))).segments["line"].point_j == "bob"
    numbered = SOUND.replace("name: bob", "name: 5").replace("_j: bob", "_j: 2")
    assert "no point '2'" in problems_of(write(numbered))[0].found
