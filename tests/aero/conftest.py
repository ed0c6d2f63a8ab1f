import numpy as np
import pytest

import awe


@pytest.fixture(scope="session")
def tapered():
    """Builds a planar wing of unit mean chord, swept at its quarter-chord line."""

    def build(aspect_ratio=8.0, taper=1.0, sweep=0.0, **aero):
        root, half = 2 / (1 + taper), aspect_ratio / 2
        back, tip = half * np.tan(np.radians(sweep)), root * taper
        sections = [
            {"le": [-root / 4, 0, 0], "te": [0.75 * root, 0, 0]},
            {"le": [back - tip / 4, half, 0], "te": [back + 0.75 * tip, half, 0]},
        ]
        return awe.load_wing({"sections": sections, "mirror": True, "airfoil": "inviscid", **aero})

    return build


@pytest.fixture(scope="session")
def elliptic():
    """Builds an elliptic wing of span 10 and area 10."""

    def build(**aero):
        angles = np.linspace(0.003, np.pi - 0.003, 161)
        chords = 4 / np.pi * np.sin(angles)
        sections = [
            {"le": [-chord / 4, y, 0], "te": [0.75 * chord, y, 0]}
            for chord, y in zip(chords, 5 * np.cos(angles), strict=True)
        ]
        return awe.load_wing({"sections": sections, "airfoil": "inviscid", **aero})

    return build


@pytest.fixture(scope="session")
def arched():
    """Builds a kite-like wing: a tapered arc of radius 3."""

    def build(**aero):
        sections = [
            {"le": [-0.3 * chord, y, z], "te": [0.7 * chord, y, z]}
            for angle in np.linspace(1.2, -1.2, 17)
            for chord, y, z in [(2 - 0.7 * angle**2, 3 * np.sin(angle), 3 * np.cos(angle))]
        ]
        airfoil = {"type": "breukels_regression", "t": 0.1, "kappa": 0.08}
        return awe.load_wing({"sections": sections, "airfoil": airfoil, **aero})

    return build
