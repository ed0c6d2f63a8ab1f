"""Guidance of a rotor kite that hangs on its rotors, broadside to the wind and deeply stalled."""

import math

from awe.control.bearings import between, clip, wrap
from awe.control.pilots.floats import Remembering
from awe.control.pilots.vtol_airframe import RotorKite
from awe.control.pilots.vtol_motion import UP, Demand, Situation, attitude
from awe.core.arrays import Floats

_PLACE_GAIN, _CLIMB_GAIN, _SWAY_GAIN = 0.5, 2.0, 1.0
"""In 1/s."""
_LOAD_MEMORY = 0.5
_CLIMB_SPEED, _SWAY_SPEED, _MOST_TILT = 3.0, 3.0, 0.4
_LEAST_PULL = 0.35
"""Of the weight. It leans away from the mast for what the wind does not give."""
_LEAST_THRUST = 0.3
"""Of the weight: with less, the rotors could not hold its attitude."""
_LEAST_LEVERAGE = 0.4


class Hover(Remembering):
    """The winch sets the distance. Thrust holds the height, and a sideways tilt the azimuth."""

    MEMORY = ("load_w",)

    def __init__(self, kite: RotorKite) -> None:
        self._kite = kite
        self.load_w = -kite.weight * UP
        """All that acts on it besides the rotors."""

    def feel(self, now: Situation, acc_w: Floats, dt: float) -> None:
        if not now.on_ground:
            felt_w = self._kite.mass * acc_w + now.thrust * now.R_b_to_w[:, 0]
            self.load_w = self.load_w + (felt_w - self.load_w) * dt / _LOAD_MEMORY

    def demand(self, now: Situation, height: float, climb: float, azimuth: float) -> Demand:
        """Towards a `height` that moves at `climb`."""
        kite, level = self._kite, math.cos(now.elevation)
        outwards_w = (now.radial_w - now.radial_w[2] * UP) / level
        climb = clip(climb + _PLACE_GAIN * (height - now.height), _CLIMB_SPEED)
        aside = wrap(azimuth - now.azimuth) * now.distance * level
        sway = clip(_PLACE_GAIN / 2 * aside, _SWAY_SPEED)
        lifting = kite.mass * _CLIMB_GAIN * (climb - now.vel_w[2]) - self.load_w @ now.upwards_w
        pushing = kite.mass * _SWAY_GAIN * (sway - now.vel_w @ now.sideways_w)
        pushing -= self.load_w @ now.sideways_w

        through = -now.air_vel_w @ outwards_w
        drag = kite.density / 2 * kite.drag_area(math.pi / 2, 0) * through * abs(through)
        lean = between(_LEAST_PULL - drag / kite.weight, -max(now.elevation, 0) / 2, _LEAST_PULL)
        tilt = clip(pushing / max(lifting, kite.weight), _MOST_TILT)
        nose_w = math.cos(lean) * UP + math.sin(lean) * outwards_w
        nose_w = math.cos(tilt) * nose_w + math.sin(tilt) * now.sideways_w
        thrust = lifting / max(nose_w @ now.upwards_w, _LEAST_LEVERAGE)
        thrust = max(thrust, _LEAST_THRUST * kite.weight)
        return Demand(attitude(nose_w, outwards_w), now.sweep_w[2] * UP, thrust)
