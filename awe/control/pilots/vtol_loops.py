"""Guidance of a rotor kite on its wing: it banks round a circle, and its rotors brake it."""

import math

import numpy as np

from awe.control.bearings import between, clip
from awe.control.pilots.vtol_airframe import RotorKite
from awe.control.pilots.vtol_motion import UP, Demand, Situation, attitude, cross
from awe.control.pilots.vtol_orders import VtolOrders
from awe.core.rotations import unit

_REJOINING_TIME, _COURSE_TIME = 1.5, 0.7
_MOST_BANK = math.radians(50)
_SPEED_GAIN = 1.5
_LEAST_PULL, _LAUNCH_THRUST = 3.0, 2.2
"""In weights of the kite."""
_LEAST_SPEED, _TOP_SPEED = 2.6, 0.78
"""Of the stall speed, and of the airspeed at which the rotors run out of rpm."""


class Loops:
    def __init__(self, kite: RotorKite, orders: VtolOrders) -> None:
        self._kite, self._orders = kite, orders
        self._sense = 1 if orders.direction == "clockwise" else -1
        self._turning_mass = kite.mass + kite.line_mass * orders.tether_length / 3
        self._drag_area = kite.drag_area(kite.best_alpha, orders.tether_length)
        self._least_speed = _LEAST_SPEED * kite.stall_speed
        self._top_speed = _TOP_SPEED * min(rotor.fastest_flow for rotor in kite.rotors)
        self._grip = sum(rotor.grip for rotor in kite.rotors)
        self._most_force = orders.max_force or math.inf
        self._shaft_power = (orders.max_power or math.inf) / kite.rotors[0].efficiency

    def rising_azimuth(self, downwind: float) -> float:
        """Of the side on which the loops go up."""
        half_width = math.sin(self._orders.loop_radius) / math.cos(self._orders.elevation)
        return downwind - self._sense * math.asin(half_width)

    def is_flying(self, now: Situation) -> bool:
        return now.vel_w @ now.upwards_w > 0.8 * self._least_speed

    def may_flare(self, now: Situation) -> bool:
        """Whether it is slow, and low on its way up."""
        course = math.atan2(now.vel_w @ now.sideways_w, now.vel_w @ now.upwards_w)
        slow = math.hypot(*now.vel_w) < 1.4 * self._least_speed
        return slow and abs(course) < 0.4 and now.elevation < self._orders.elevation

    def accelerating(self, now: Situation) -> Demand:
        """Straight up the sphere. The nose comes into the wind as far as a taut tether allows."""
        kite, thrust = self._kite, _LAUNCH_THRUST * self._kite.weight
        inflow = math.atan2(-now.air_vel_w @ now.radial_w, now.air_vel_w @ now.upwards_w)
        lacking = kite.weight * (0.5 + math.sin(now.elevation)) - 0.7 * now.pressure * kite.area
        pitch = max(kite.best_alpha - inflow, clip(lacking / thrust, 0.6))
        return self._climbing(now, pitch, thrust)

    def flaring(self, now: Situation) -> Demand:
        """Up the sphere as the nose rises to the vertical, so that the wing stalls and brakes."""
        share = now.vel_w @ now.upwards_w / self._least_speed
        thrust = self._kite.weight * between(0.7 - share, 0.1, 0.7)
        return self._climbing(now, now.elevation * between(1.3 - share, 0.3, 1), thrust)

    def generating(self, now: Situation, downwind: float) -> Demand:
        kite, top = self._kite, self._top_speed
        drag, wind = now.pressure * self._drag_area, max(now.wind_w @ now.radial_w, 1.0)
        pull = self._most_pull(now)
        surplus = min(pull, now.pressure * kite.most_lift_area) * wind / now.airspeed - drag
        # Loyd's optimum: the rotors add half to the drag of the rest.
        braking = max(drag / 2, surplus + kite.mass * _SPEED_GAIN * (now.airspeed - top))
        keeping_up = drag / 2 + kite.mass * _SPEED_GAIN * (now.airspeed - 1.15 * self._least_speed)
        braking = min(braking, keeping_up, self._most_braking(now.airspeed))
        return self._banked(now, self._turning(now, downwind), pull, -braking)

    def slowing(self, now: Situation, downwind: float) -> Demand:
        kite, speed = self._kite, math.hypot(*now.vel_w)
        braking = kite.mass * _SPEED_GAIN * (speed - self._least_speed)
        braking = min(braking, self._most_braking(now.airspeed))
        turning = self._turning_mass * speed**2 / (now.distance * self._orders.loop_radius)
        wanted = min(1.5 * turning, self._most_pull(now) / 2)
        # To let go of the pull at once would slacken the tether.
        pull = max(_LEAST_PULL * kite.weight, wanted, 0.75 * now.tether_force)
        return self._banked(now, self._turning(now, downwind), pull, -braking)

    def _climbing(self, now: Situation, pitch: float, thrust: float) -> Demand:
        """`pitch` is outwards from the sphere. With speed, it points into the flow and banks."""
        rise, drift = now.vel_w @ now.upwards_w, now.vel_w @ now.sideways_w
        share = between(rise / self._least_speed, 0, 1)
        crab = math.atan2(now.air_vel_w @ now.sideways_w, max(rise, self._kite.stall_speed))
        against_drift = clip(drift / self._least_speed, 0.3)
        heading = share * crab - against_drift
        ahead_w = math.cos(heading) * now.upwards_w + math.sin(heading) * now.sideways_w
        nose_w = math.cos(pitch) * ahead_w + math.sin(pitch) * now.radial_w
        top_w = now.radial_w - share * against_drift * now.sideways_w
        return Demand(attitude(nose_w, top_w), now.sweep_w, thrust)

    def _most_pull(self, now: Situation) -> float:
        """The pull times the wind along the tether is what the rotors and the drag must absorb."""
        top = self._top_speed
        drag = self._kite.density / 2 * top**2 * self._drag_area
        absorbed = top * (self._most_braking(top) + drag)
        pull = min(self._most_force, absorbed / max(now.wind_w @ now.radial_w, 1.0))
        return pull * between(1 - 4 * (now.airspeed / top - 1.1), 0.3, 1)

    def _most_braking(self, airspeed: float) -> float:
        """A quarter of the flow is taken at most, which leaves the rotors some to steer with."""
        grip = self._grip
        force = min(3 / 16 * grip * airspeed**2, self._shaft_power / (0.75 * airspeed))
        through = (airspeed + math.sqrt(airspeed**2 - 4 * force / grip)) / 2
        return min(force, self._shaft_power / through)

    def _turning(self, now: Situation, downwind: float) -> float:
        """The acceleration clockwise, as seen from the mast, that follows the circle."""
        radius, elevation = self._orders.loop_radius, self._orders.elevation
        centre_w = math.cos(elevation) * np.array([math.cos(downwind), -math.sin(downwind), 0.0])
        centre_w += math.sin(elevation) * UP
        inwards_w = unit(centre_w - (centre_w @ now.radial_w) * now.radial_w)
        along_w = self._sense * cross(inwards_w, now.radial_w)
        inwards, along = now.vel_w @ inwards_w, now.vel_w @ along_w
        speed = math.hypot(inwards, along)
        outside = (math.acos(min(centre_w @ now.radial_w, 1)) - radius) * now.distance
        approach = math.atan2(outside, _REJOINING_TIME * speed)
        turn = clip(approach - math.atan2(inwards, along), 1) / _COURSE_TIME
        return self._sense * speed * (turn + along / (now.distance * math.tan(radius)))

    def _banked(self, now: Situation, turning: float, pull: float, thrust: float) -> Demand:
        """With the lift that turns it so, and pulls with the rest, up to `pull`."""
        kite, ahead_w = self._kite, now.air_vel_w / now.airspeed
        side_w = unit(cross(now.radial_w, ahead_w))
        outwards_w = cross(ahead_w, side_w)
        most = now.pressure * kite.most_lift_area
        aside = self._turning_mass * turning + kite.weight * side_w[2]
        aside = clip(aside, math.sin(_MOST_BANK) * most)
        pull -= kite.mass * (now.vel_w @ now.vel_w) / now.distance
        outwards = min(max(pull, abs(aside) / math.tan(_MOST_BANK)), math.sqrt(most**2 - aside**2))
        lift = math.hypot(aside, outwards)
        alpha = kite.alpha_for(lift / now.pressure)
        lifting_w = (aside * side_w + outwards * outwards_w) / lift
        nose_w = math.cos(alpha) * ahead_w + math.sin(alpha) * lifting_w
        turn_rate = (aside - kite.weight * side_w[2]) / (self._turning_mass * now.airspeed)
        return Demand(attitude(nose_w, lifting_w), now.sweep_w + turn_rate * now.radial_w, thrust)
