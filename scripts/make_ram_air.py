"""Write the mesh and the section polar of the bundled `ram_air` kite. Needs NeuralFoil."""

from pathlib import Path

import neuralfoil
import numpy as np

from awe.core.arrays import Floats

DATA = Path(__file__).resolve().parents[1] / "data"
RADIUS, HALF_ARC = 4.0, np.radians(58)
ROOT_CHORD, TIP_CHORD, STRAIGHT_LINE = 2.0, 1.1, 0.4
RIBS, POINTS_A_SIDE = 25, 8
REYNOLDS = 2e6
INLET_DRAG = 0.02
"""For the open cells, seams and wrinkles, which NeuralFoil does not see."""


def outline(count: int) -> Floats:
    """NACA 2415 with a closed tail, from the trailing edge over the top and back."""
    x = (1 - np.cos(np.linspace(0, np.pi, count + 1))) / 2
    half = 0.75 * (0.2969 * x**0.5 - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4)
    camber = 0.02 * (1 - ((x - 0.4) / np.where(x < 0.4, 0.4, 0.6)) ** 2)
    upper, lower = np.column_stack([x, camber + half]), np.column_stack([x, camber - half])
    return np.concatenate([upper[::-1], lower[1:]])


def mesh_lines() -> list[str]:
    """An arc about the x axis, whose crown is at z = 0."""
    x, height = outline(POINTS_A_SIDE)[:-1].T
    lines = []
    for share in np.linspace(1, -1, RIBS):
        chord, angle = ROOT_CHORD - (ROOT_CHORD - TIP_CHORD) * share**2, share * HALF_ARC
        radius = RADIUS + chord * height
        rib = chord * (x - STRAIGHT_LINE), radius * np.sin(angle), radius * np.cos(angle) - RADIUS
        lines += ["v {:z.4f} {:z.4f} {:z.4f}".format(*point) for point in zip(*rib, strict=True)]
    numbers = 1 + np.arange(RIBS * len(x)).reshape(RIBS, -1)
    onwards = np.roll(numbers, -1, axis=1)
    quads = np.stack([numbers[:-1], onwards[:-1], onwards[1:], numbers[1:]], axis=-1)
    quads[RIBS // 2 :] = np.roll(quads[RIBS // 2 :], 1, axis=-1)  # mirror the diagonals too
    return lines + [f"f {a} {b} {c} {d}" for a, b, c, d in quads.reshape(-1, 4)]


def polar_lines() -> list[str]:
    alpha = np.arange(-16, 25)
    aero = neuralfoil.get_aero_from_coordinates(
        outline(60), alpha, REYNOLDS, model_size="xxxlarge", xtr_upper=0.01, xtr_lower=0.01
    )
    rows = zip(alpha, aero["CL"], aero["CD"] + INLET_DRAG, aero["CM"], strict=True)
    return ["alpha,cl,cd,cm", *("{},{:.4f},{:.4f},{:.4f}".format(*row) for row in rows)]


if __name__ == "__main__":
    for name, lines in (("ram_air.obj", mesh_lines()), ("ram_air_section.csv", polar_lines())):
        (DATA / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
