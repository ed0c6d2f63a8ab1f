"""A rigid wing on three lines, which bank it to steer and pitch it to depower."""

import numpy as np

from awe.core.arrays import Floats
from awe.io.design.outline import Outline
from awe.io.design.rows import CONTROL_UNIT, WING, Rows, rounded
from awe.spec.design import Design
from awe.structure.mass import MassProperties, of_points

_BANK, _PITCH = np.radians(6.9), np.radians(8)
"""What full steering and full depower turn the wing by, unless their travel is given."""
_GYRATION = 0.25
"""The spread of a section's mass along its chord, over that chord."""
_MIRROR = np.array([1, -1, 1])


def rigid_wing(design: Design, outline: Outline, rows: Rows) -> None:
    assert design.steering is not None and design.depower is not None
    nose, right = _attachments(design, outline)
    for name, pos_cad in (("nose", nose), ("right", right), ("left", right * _MIRROR)):
        rows.segment(f"{name}_line", CONTROL_UNIT, rows.point(name, pos_cad, wing=WING))
    rows.steering = {"right_line": design.steering, "left_line": -design.steering}
    rows.depower = {"nose_line": -design.depower}
    mass = _mass_of(design, outline)
    edges = zip(rounded(outline.le), rounded(outline.te), strict=True)
    rows.wing = {
        "dynamics_type": "RIGID_DYNAMICS",
        "com": rounded(mass.com),
        "inertia": rounded(mass.inertia),
        "principal_frame_method": "Y_ROTATION",
        "aero": {"mirror": True, "sections": [{"le": le, "te": te} for le, te in edges]},
    }


def usual_travels(design: Design, outline: Outline) -> tuple[float, float]:
    """Of steering and depower."""
    nose, right = _attachments(design, outline)
    return _BANK * right[1] * right[2] / np.linalg.norm(right), _PITCH * abs(right[0] - nose[0])


def _attachments(design: Design, outline: Outline) -> tuple[Floats, Floats]:
    """The centre's leading edge, and the trailing edge where the right line holds it."""
    le, te = outline.edges_at(np.array([0, design.bridle.steered_span]))
    return le[0], te[1]


def _mass_of(design: Design, outline: Outline) -> MassProperties:
    """Sections are alike in shape, so each weighs as the square of its chord."""
    assert design.balance and design.mass
    le, te = outline.strips()
    half = np.vstack([le + (design.balance + side * _GYRATION) * (te - le) for side in (-1, 1)])
    shares = np.tile(((te - le) ** 2).sum(axis=1), 4)
    return of_points(design.mass * shares / shares.sum(), np.vstack([half, half * _MIRROR]))
