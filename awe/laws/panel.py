"""The load on one panel of the vortex step method."""

from typing import Any

from awe.aero.panel import panel_geometry, section_load
from awe.symbolic.law import law
from awe.symbolic.lazy import sym
from awe.symbolic.ports import Point, Triple, Vector
from awe.symbolic.terms import Load, Output


@law(stiffness=False)
def vortex_panel(
    p0: Point,
    p1: Point,
    p2: Point,
    p3: Point,
    *,
    le_a: Triple,
    te_a: Triple,
    le_b: Triple,
    te_b: Triple,
    control: Triple,
    scale: float,
    induced_c: float = 0.0,
    induced_n: float = 0.0,
    wake_c: float = 0.0,
    wake_n: float = 0.0,
    alpha_by_c: float = 0.0,
    alpha_by_n: float = 0.0,
    coefficients: Triple = (0, 0, 0),
    slopes: Triple = (0, 0, 0),
    stalled: float = 0.0,
) -> Any:
    """A panel that four points of the structure carry.

    Its corners and its control point are each given by their weights of `p1`, `p2` and `p3`
    against `p0`. The same weights hand the loads back, which conserves force and moment. The
    circulation solve sets the parameters after `scale`: (cl, cd, cm), and their `slopes` with the
    change in angle of attack since that solve.
    """
    points = p0, p1, p2, p3

    def at(weights: Vector, values: list[Vector]) -> Vector:
        shifts = (w * (value - values[0]) for w, value in zip(weights, values[1:], strict=True))
        return sum(shifts, values[0])

    corners = [at(weights, [p.pos for p in points]) for weights in (le_a, te_a, le_b, te_b)]
    axes, chord, width = panel_geometry(*corners)
    chordwise, spanwise, normal = map(sym.Matrix, axes)
    inflow = at(control, [p.wind - p.vel for p in points])
    along, across = inflow.dot(chordwise) + induced_c, inflow.dot(normal) + induced_n
    now = coefficients + slopes * (alpha_by_c * along + alpha_by_n * across)
    density = scale * sum(p.air_density for p in points) / 4
    induced, wake = (induced_c, induced_n), (wake_c, wake_n)
    force, moment = map(
        sym.Matrix, section_load(axes, chord, width, density, inflow, induced, wake, now)
    )

    # The moment is a couple along the chord. On a swept panel that couple also rolls it, which a
    # second one along the bound vortex takes out again.
    couple = moment.dot(spanwise) / chord * normal
    sweep = (corners[1] - corners[0] + corners[3] - corners[2]).dot(spanwise) / (2 * width)
    quarter_a, quarter_b = (3 * le_a + te_a) / 4, (3 * le_b + te_b) / 4
    force_shares = (quarter_a + quarter_b) / 2
    couple_shares = (le_a + le_b - te_a - te_b) / 2 + sweep * (quarter_a - quarter_b)
    shares = [
        (1 - sum(force_shares), -sum(couple_shares)),
        *zip(force_shares, couple_shares, strict=True),
    ]
    return [
        *(Load(f * force + c * couple, on=p) for p, (f, c) in zip(points, shares, strict=True)),
        *(Output(f"force_{axis}", part, "N") for axis, part in zip("xyz", force, strict=True)),
    ]
