"""The arrays of the vortex step method, for any number of surfaces that see each other.

The caller writes `le`, `te` and `inflow` in any one frame, and then calls

- `update_panels`, when the edges have moved;
- `influence.update_influence`, when the shape or the wake's direction has changed enough;
- `circulation.solve_circulation`, which leaves its results in `panels`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from awe.aero.airfoil import ALPHA_GRID
from awe.aero.panel import panel_geometry
from awe.aero.surface import Surface
from awe.core.arrays import Floats, Records
from awe.symbolic import vec3
from awe.symbolic.jit import jitable

_TIP_INSET = 0.135

_VECTOR = (np.float64, (3,))
PANEL = np.dtype(
    [
        # Fixed by the mesh. The panel lies between `edge` and the next edge.
        ("surface", np.int64),
        ("edge", np.int64),
        ("place", np.float64),  # of the control point, as a share of the way between the edges
        ("tip_inset", np.float64),  # of a free tip's vortex in the far wake, as a share likewise
        ("is_lifting_line", np.bool_),
        ("is_strip", np.bool_),
        ("turns_with_far_wake", np.bool_),
        ("first_table", np.int64),
        ("first_knot", np.int64),  # its flap angles, then its Reynolds numbers
        ("flap_count", np.int64),
        ("reynolds_count", np.int64),
        ("stall_reach", np.float64),  # how far along the span separation is felt, in chords
        # The caller's, if it wishes.
        ("flap", np.float64),
        ("incidence", np.float64),  # added to the angle of attack
        ("density", np.float64),
        # From `update_panels`.
        ("chordwise", *_VECTOR),
        ("spanwise", *_VECTOR),
        ("normal", *_VECTOR),
        ("chord", np.float64),
        ("width", np.float64),
        # From `solve_circulation`. Suffixes c and n are the chordwise and normal parts.
        ("induced_c", np.float64),
        ("induced_n", np.float64),
        ("wake_c", np.float64),  # the induced velocity that turns lift and drag
        ("wake_n", np.float64),
        ("alpha", np.float64),
        ("speed", np.float64),  # normal to the bound vortex
        ("cl", np.float64),
        ("cd", np.float64),
        ("cm", np.float64),
        ("cl_slope", np.float64),  # of the panel's own share of cl, which never falls
        ("cd_slope", np.float64),
        ("cm_slope", np.float64),
        ("regime", np.int64),
        # Working values of the solve.
        ("inflow_c", np.float64),
        ("inflow_n", np.float64),
        ("airspeed", np.float64),
        ("yield_c", np.float64),  # the slope of the induced velocity's limiter
        ("yield_n", np.float64),
        ("shedding", np.float64),  # the share of its lift that the lattice carries
        ("table", np.int64),
        ("flap_share", np.float64),
        ("reynolds_share", np.float64),
        ("lost_slope", np.float64),
        ("own_share", np.float64),
        ("previous_share", np.float64),
        ("next_share", np.float64),
    ],
    align=True,
)
SOLVER = np.dtype(
    [
        ("has_factors", np.bool_),
        ("residual", np.float64),
        ("evaluations", np.int64),
        ("factorisations", np.int64),
    ],
    align=True,
)

ATTACHED, STALLED, OUTSIDE_DATA, FAILED = range(4)
"""A panel's regime, and the status of a solve: the worst of its panels', or FAILED."""
STATUS_NAMES = ("attached", "stalled", "outside_data", "failed")

INDUCED_C, INDUCED_N, WAKE_C, WAKE_N = range(4)
RESIDUAL, STEP, START = range(3)
QUARTER, TRAILING, TRACE, SPACING, DISTANCE, LEG_C, LEG_N = 0, 3, 6, 9, 10, 11, 12


class Lattice(NamedTuple):
    le: Floats
    """By edge. Each surface has one edge more than it has panels."""
    te: Floats
    inflow: Floats
    """By panel: the air's velocity relative to its three-quarter-chord point."""
    circulation: Floats
    """The start of the next solve, and the only state that bears on its result."""
    panels: Records
    influence: Floats
    """By INDUCED_C to WAKE_N, receiving panel and source: velocity per unit circulation."""
    tables: Floats
    limits: Floats
    knots: Floats
    vortices: Floats
    """By QUARTER to LEG_N and edge: one surface's vortices, in rows so that loops vectorise."""
    factors: Floats
    lost_lift: Floats
    work: Floats
    """By RESIDUAL to START and panel."""
    solver: Records


def make_lattice(surfaces: Sequence[Surface], placed: Sequence[Floats] = ()) -> Lattice:
    """A lattice at rest, with the surfaces' edges as they are meshed.

    Surfaces that are meshed in different frames give their leading edges in one, as `placed`.
    """
    placed = placed or [surface.le for surface in surfaces]
    count = sum(surface.panels for surface in surfaces)
    panels = np.zeros(count, PANEL)
    panels["density"] = 1.225
    tables = [surface.tables.values.reshape(-1, len(ALPHA_GRID), 4) for surface in surfaces]
    knots = [np.concatenate([s.tables.flaps, s.tables.reynolds]) for s in surfaces]
    first = 0
    for index, surface in enumerate(surfaces):
        own = panels[first : first + surface.panels]
        _describe(own, surface)
        _inset_free_tips(own, placed[index], np.concatenate(placed))
        own["surface"] = index
        own["edge"] = first + index + np.arange(surface.panels)
        own["first_table"] += sum(map(len, tables[:index]))
        own["first_knot"] = sum(map(len, knots[:index]))
        first += surface.panels
    return Lattice(
        le=np.concatenate([surface.le for surface in surfaces]),
        te=np.concatenate([surface.te for surface in surfaces]),
        inflow=np.zeros((count, 3)),
        circulation=np.zeros(count),
        panels=panels,
        influence=np.zeros((4, count, count)),
        tables=np.concatenate(tables),
        limits=np.concatenate([surface.tables.limits.reshape(-1, 4) for surface in surfaces]),
        knots=np.concatenate(knots),
        vortices=np.zeros((LEG_N + 1, count + 1)),
        factors=np.zeros((count, count)),
        lost_lift=np.zeros((count, 1)),
        work=np.zeros((3, count)),
        solver=np.zeros(1, SOLVER),
    )


def _describe(panels: Records, surface: Surface) -> None:
    tables = surface.tables
    panels["place"] = surface.control_places
    panels["is_lifting_line"] = surface.panelling.method == "lifting_line"
    panels["is_strip"] = surface.panelling.method == "strip"
    panels["turns_with_far_wake"] = surface.panelling.force_direction == "far_wake"
    panels["first_table"] = tables.blend * len(tables.reynolds) * len(tables.flaps)
    panels["flap_count"], panels["reynolds_count"] = len(tables.flaps), len(tables.reynolds)
    # Waves of loading die out if the reach is a tenth of the steepest fall of cl per radian.
    panels["stall_reach"] = np.clip(0.1 * tables.steepest_loss, 0.5, 1.5)


def _inset_free_tips(panels: Records, le: Floats, edges: Floats) -> None:
    """n equal panels act as a wing half a panel wider, which has 1/n too little induced drag.

    The inset is the one that gives an elliptic loading its exact drag. Cosine spacing needs none.
    """
    for tip, inboard, place in ((0, 1, panels["place"][0]), (-1, -2, 1 - panels["place"][-1])):
        width = np.linalg.norm(le[tip] - le[inboard])
        is_free = (np.linalg.norm(edges - le[tip], axis=1) < 0.75 * width).sum() == 1
        panels["tip_inset"][tip] = is_free * _TIP_INSET * min(4 * place - 1, 1)


@jitable
def update_panels(lattice: Lattice) -> None:
    """Axes, chord and width of each panel, from the edges."""
    le, te = lattice.le, lattice.te
    for i in range(len(lattice.panels)):
        panel = lattice.panels[i]
        a, b = panel.edge, panel.edge + 1
        axes, panel.chord, panel.width = panel_geometry(
            vec3.read(le[a]), vec3.read(te[a]), vec3.read(le[b]), vec3.read(te[b])
        )
        vec3.write(panel.chordwise, axes[0])
        vec3.write(panel.spanwise, axes[1])
        vec3.write(panel.normal, axes[2])
