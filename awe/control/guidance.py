"""Guidance: from the wing's bearings to the heading and the turn rate that it should have."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from awe.control.bearings import Bearings, clip, wrap
from awe.core.arrays import Floats

# In seconds: to drift back to the parking plane, to regain the path, and the steering's lag.
_PARKING_TIME = 8.0
_REJOINING_TIME = 1.0
_LEAD_TIME = 0.25


class Aim(NamedTuple):
    heading: float
    turn_rate: float


class Guidance(Protocol):
    def aim(self, now: Bearings) -> Aim: ...


class Parking:
    """Hold the wing in the vertical plane at `azimuth`. The wind decides its elevation."""

    _MOST_LEAN = 0.5

    def __init__(self, azimuth: float, downwind: float) -> None:
        self._off_wind, self._downwind = azimuth - downwind, downwind

    def aim(self, now: Bearings) -> Aim:
        azimuth, elevation = now.azimuth - self._downwind, now.elevation
        # Not the heading towards zenith, which turns round when the wing overflies it.
        upwind = math.atan2(math.sin(azimuth), math.sin(elevation) * math.cos(azimuth))
        aside = now.distance * math.cos(elevation) * (math.sin(azimuth) - math.sin(self._off_wind))
        lean = aside / (_PARKING_TIME * max(now.apparent_speed, 1.0))
        return Aim(upwind - clip(lean, self._MOST_LEAN), 0.0)


class FigureEight:
    """Follow a lemniscate on the sphere, turning upwards at its sides.

    Its curvature changes evenly along it, which suits a steering tape with a rate limit.
    """

    _POINTS = 240
    _NATURAL_HEIGHT = 8**-0.5

    def __init__(
        self, azimuth: float, elevation: float, width: float, height: float | None, downwind: float
    ) -> None:
        self._downwind = downwind
        height = height or self._NATURAL_HEIGHT * width * math.cos(elevation)
        phase = np.linspace(0, math.tau, 8 * self._POINTS + 1)
        across = np.sin(phase) / (1 + np.cos(phase) ** 2)
        azimuths = azimuth + width / 2 * across
        elevations = elevation - height / (2 * self._NATURAL_HEIGHT) * across * np.cos(phase)
        points = _evenly_spaced(np.array(list(map(_radial, azimuths, elevations))), self._POINTS)
        steps = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
        lengths = np.linalg.norm(steps, axis=1) / 2
        tangents = steps / (2 * lengths[:, None])
        normals = np.cross(points, tangents)
        bends = np.roll(tangents, -1, axis=0) - np.roll(tangents, 1, axis=0)
        self._points, self._tangents, self._normals = (
            part.tolist() for part in (points, tangents, normals)
        )
        self._curvatures = ((bends * normals).sum(axis=1) / (2 * lengths)).tolist()
        self._spacing = float(lengths.mean())
        self.place: int | None = None
        """The point of the path that the wing is abreast of."""

    def aim(self, now: Bearings) -> Aim:
        radial = _radial(now.azimuth, now.elevation)
        place = self._advance(radial)
        sideways = (-math.sin(now.azimuth), -math.cos(now.azimuth), 0.0)
        tangent = self._tangents[place]
        along = math.atan2(_dot(tangent, sideways), tangent[2] / math.cos(now.elevation))
        past = clip(_dot(radial, tangent), self._spacing)
        along += past * self._curvatures[place]
        speed = max(now.crossing_speed, now.wind_speed, 1.0)
        angular_speed = speed / now.distance
        off_path = _dot(radial, self._normals[place]) / (_REJOINING_TIME * angular_speed)
        course = along - math.atan(off_path)
        ahead = place + (past + _LEAD_TIME * angular_speed) / self._spacing
        turn_rate = angular_speed * self._curvature_at(ahead) / (1 + off_path**2)
        return Aim(course + self._crab(now, course, speed), turn_rate)

    def _advance(self, radial: tuple) -> int:
        if self.place is None:
            # Join on the near side, where the path comes down towards its centre.
            joins = (self._POINTS * 3 // 8, self._POINTS * 7 // 8)
            self.place = max(joins, key=lambda k: _dot(radial, self._points[k]))
        for _ in range(self._POINTS // 20):
            if _dot(radial, self._tangents[self.place]) < self._spacing / 2:
                break
            self.place = (self.place + 1) % self._POINTS
        return self.place

    def _curvature_at(self, place: float) -> float:
        before, share = divmod(place, 1)
        low, high = (self._curvatures[(int(before) + k) % self._POINTS] for k in (0, 1))
        return low + share * (high - low)

    def _crab(self, now: Bearings, course: float, speed: float) -> float:
        """How far the nose must point off the course, since the wind carries the wing too."""
        off_wind = now.azimuth - self._downwind
        wind_up = -now.wind_speed * math.sin(now.elevation) * math.cos(off_wind)
        wind_side = -now.wind_speed * math.sin(off_wind)
        air_up, air_side = speed * math.cos(course) - wind_up, speed * math.sin(course) - wind_side
        return wrap(math.atan2(air_side, air_up) - course)


def _radial(azimuth: float, elevation: float) -> tuple[float, float, float]:
    level = math.cos(elevation)
    return level * math.cos(azimuth), -level * math.sin(azimuth), math.sin(elevation)


def _evenly_spaced(loop: Floats, count: int) -> Floats:
    way = np.concatenate([[0], np.linalg.norm(np.diff(loop, axis=0), axis=1).cumsum()])
    wanted = np.linspace(0, way[-1], count, endpoint=False)
    return np.column_stack([np.interp(wanted, way, axis) for axis in loop.T])


def _dot(a: tuple | list, b: tuple | list) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
