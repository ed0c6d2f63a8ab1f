"""Breukels' regression for leading-edge inflatable airfoils.

J. Breukels, An Engineering Methodology for Kite Design, TU Delft, 2011. The coefficients are
those that TU Delft's Vortex-Step-Method uses.
"""

import numpy as np

from awe.aero.airfoil import Polar
from awe.core.arrays import Floats

Terms = dict[tuple[int, int], tuple[float, float, float]]

# By the powers of alpha (in degrees) and of camber: the factors on 1, t and t squared.
_CL = {
    (0, 0): (0.101966, -0.390563, 0.170454),
    (0, 1): (0.806629, -0.676007, 7.20114),
    (1, 0): (0.1416, 0.858039, -3.371),
    (2, 0): (-0.000274, -0.002398, 0.012267),
    (2, 1): (-0.002124, -0.009288, 0.001243),
    (3, 0): (-0.000161, -0.003838, 0.013936),
    (3, 1): (0.000992, -0.000336, -0.008011),
}
_CD = {
    (0, 0): (0.033468, -0.105362, 0.495159),
    (0, 1): (0.143755, 0.123685, 0.0),
    (2, 0): (0.000686, 0.002733, 0.0),
    (2, 1): (-0.006527, -0.071462, 0.0),
    (2, 2): (0.022247, 0.546094, 0.0),
}
_CM = {
    (0, 0): (0.137932, -0.839323, 0.0),
    (0, 1): (0.352443, -1.787703, 0.0),
    (2, 0): (0.000559, -0.02406, 0.0),
    (2, 1): (-0.026199, -0.284793, 0.0),
}

VALID_DEGREES = 20.0
MOMENT_LIMIT = 0.3
"""The fitted cm reaches -2 at 20 degrees, as if the lift acted behind the trailing edge."""


def breukels_polar(tube: float, camber: float) -> Polar:
    """The polar for a tube diameter and a camber, both over the chord."""
    degrees = np.linspace(-VALID_DEGREES, VALID_DEGREES, 81)

    def fitted(terms: Terms) -> Floats:
        total = np.zeros_like(degrees)
        for (alpha_power, camber_power), (constant, linear, square) in terms.items():
            factor = (constant + linear * tube + square * tube**2) * camber**camber_power
            total += factor * degrees**alpha_power
        return total

    cm = MOMENT_LIMIT * np.tanh(fitted(_CM) / MOMENT_LIMIT)
    return Polar(np.radians(degrees), fitted(_CL), fitted(_CD).clip(0), cm)
