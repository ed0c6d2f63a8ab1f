"""The pumping cycle: its phases, and what each asks of the winch, the depower and the figure."""

import math
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from awe.control.agent import PERIOD, RunEnded
from awe.control.bearings import Bearings, clip
from awe.control.depower import Depower
from awe.control.inputs import Inputs
from awe.control.pattern import Pattern
from awe.structure.system import SystemStructure

DEFAULT_REEL_OUT_FACTOR = 0.2
DEFAULT_REEL_IN_FACTOR = 0.4
_LENGTH_RATIO = 1.75
MARGIN = 0.92
"""The share of the winch's limits on force and power that is used. Gusts take the rest."""
_SHED_ABOVE = 0.6
"""The share of the winch's top speed above which the wing sheds load."""
_SLIP = 0.05
# Depower is the quick way to shed load, and a higher figure the slow way, which relieves it.
# Angles of attack are shares of the way from no lift to stall.
_SHED_GAIN, _REPOWER, _USUAL_SHED, _UNLOAD_GAIN = 0.3, 0.01, 0.15, 0.2
_TILT_RATE = math.radians(5)
_INFLOW_ALLOWANCE, _LEAST_LOAD, _LONGEST_LEAD = 1.1, 0.1, 3.0
_ENTRY_DEPTH, _ENTRY_PACE, _MOST_EAGER = math.radians(15), 0.5, 1.2
_GOOD_GLIDE, _HALF_DENSITY = 8.0, 0.6
# In seconds.
_MEMORY, _SHORT_MEMORY, _LONGEST_WAIT, _EARLY_EXIT = 10.0, 0.5, 30.0, 3.0
_DIVE_TIME, _HEAD_START = 2.0, 1.0
_GIVE_BACK = 0.02
_AHEAD = math.radians(1)
_BEARABLE = 0.5
"""Reel-in begins below this share of the pull of reel-out."""
_SAFE_PULL, _SAFE_SHARE = 1.5, 0.12
"""The wing is not depowered below this multiple of the least pull, or this share of reel-out's."""
_SLOWEST, _NEAR_ZENITH = 0.4, 0.3
_GENTLE_ACCELERATION = 3.0
_FIRST_OVERRUNS = 0.1, 0.03
"""As shares of the stroke, out and in."""
_ON_FIGURE = math.radians(4)
_UPWARDS = math.radians(75)
_PROGRESS = 0.01
"""The share of the stroke, or the angle in radians, that counts as getting nearer."""


class Phase(IntEnum):
    REEL_OUT = 0
    TO_REEL_IN = 1
    REEL_IN = 2
    TO_REEL_OUT = 3


class Demand(NamedTuple):
    on_figure: bool
    tilt: float
    """How far the figure is raised."""
    shed: float
    """How much more angle of attack the depower should give up."""


@dataclass
class _Progress:
    phase: int
    wind: float
    """At the wing, smoothed."""
    pull: float
    """Of reel-out, smoothed."""
    recent_pull: float = 0.0
    inflow: float = 0.0
    """The wind along the tether less the reel speed, and `load` the root of the share of the limit
    that it pulls. Both smoothed."""
    load: float = 1.0
    speed: float = 0.0
    tilt: float = 0.0
    shed: float = 0.0
    entry: float = 0.0
    """The figure is entered this much raised, and sinks no faster than the winch can follow."""
    nearest: float = math.inf
    nearest_at: float = 0.0
    overrun_out: float = 0.0
    """How much tether ran out after the last reel-out had ended; `overrun_in` likewise."""
    overrun_in: float = 0.0
    turned_at: float = 0.0
    """The length at which the last stroke ended, and `turned` the time."""
    turned: float = 0.0


class Cycle:
    def __init__(
        self,
        system: SystemStructure,
        inputs: Inputs,
        pattern: Pattern,
        depower: Depower | None,
        now: Bearings,
    ) -> None:
        assert system.control is not None
        self._control = control = system.control
        self._inputs, self.pattern, self._depower = inputs, pattern, depower
        self.station = station = inputs.stations[control.winch or next(iter(system.winches))]
        self._winch = winch = station.winch
        self._shortest, self._longest = stroke_of(system)
        weight = system.mass * system.environment.gravity
        self._least = control.min_force or max(min(weight, winch.max_force / 4), 1.0)
        self._speed_input = f"{winch.name}.speed"
        self._now = state = _Progress(Phase.TO_REEL_OUT.value, now.wind_speed, self._least)
        state.speed, state.turned_at = station.speed, station.length
        top = _SHED_ABOVE * winch.max_speed
        self._most = MARGIN * min(winch.max_force, winch.max_power / min(top, now.wind_speed + 1))
        self._lead = min(top / winch.max_acceleration, _LONGEST_LEAD) if top < math.inf else 0.0
        state.inflow = self._guess_inflow(system)
        self._least_inflow = state.inflow / 2
        elevation = math.acos(min((top + state.inflow) / max(now.wind_speed, 1.0), 1))
        state.tilt = _between(elevation - pattern.asked.elevation, 0, pattern.most_tilt)
        state.entry = pattern.most_tilt
        state.shed = depower.lift_span * _USUAL_SHED if depower and state.tilt else 0.0
        state.overrun_out = _FIRST_OVERRUNS[0] * (self._longest - self._shortest)
        state.overrun_in = _FIRST_OVERRUNS[1] * (self._longest - self._shortest)
        station.keep_margin(MARGIN)
        inputs.command(f"{winch.name}.brake", 0, 0.0)

    @property
    def phase(self) -> int:
        return self._now.phase

    @property
    def sheds_load(self) -> bool:
        """Whether it gives up power to keep the winch below its top speed."""
        return self._now.tilt > 0 or self._now.shed > 0

    def advance(self, now: Bearings, downwind: float, time: float) -> Demand:
        state = self._now
        state.wind += (now.wind_speed - state.wind) * PERIOD / _MEMORY
        state.recent_pull += (self.station.pull - state.recent_pull) * PERIOD / _SHORT_MEMORY
        to_go = self._to_go(now)
        if to_go <= 0:
            self._enter(Phase((state.phase + 1) % len(Phase)), time)
        elif to_go < state.nearest - _PROGRESS:
            state.nearest, state.nearest_at = to_go, time
        elif time - state.nearest_at > self._control.patience:
            raise RunEnded("stuck", self._why_stuck(now))
        if state.phase in (Phase.REEL_OUT, Phase.TO_REEL_OUT):
            return self._reel_out(now, downwind)
        return self._reel_in(now, downwind, time)

    def save(self) -> dict[str, Any]:
        return asdict(self._now)

    def restore(self, saved: dict[str, Any]) -> None:
        self._now = _Progress(**saved)

    def _to_go(self, now: Bearings) -> float:
        """What is left of this phase, in shares of the stroke or in radians."""
        state, length, speed = self._now, self.station.length, self.station.speed
        stroke = self._longest - self._shortest
        if state.phase == Phase.REEL_OUT:
            left = (self._longest - state.overrun_out - length) / stroke
            # Leave the figure where the wing is climbing anyway.
            soon = left * stroke < speed * _EARLY_EXIT
            return 0.0 if soon and abs(now.heading) < _UPWARDS else left
        if state.phase == Phase.TO_REEL_IN:
            state.overrun_out = max(state.overrun_out, length - state.turned_at)
            return speed / max(state.wind, 1.0) + 2 * _PROGRESS
        if state.phase == Phase.REEL_IN:
            return (length - self._shortest - max(state.overrun_in, self._braking(speed))) / stroke
        state.overrun_in = max(state.overrun_in, state.turned_at - length)
        if length > self._shortest + stroke / 2:
            return 0.0
        return self.pattern.figure.miss - _ON_FIGURE

    def _braking(self, speed: float) -> float:
        return speed**2 / min(self._winch.max_acceleration, 2 * _GENTLE_ACCELERATION)

    def _enter(self, phase: Phase, time: float) -> None:
        state = self._now
        state.phase, state.nearest, state.nearest_at = phase.value, math.inf, time
        if phase == Phase.TO_REEL_IN:
            state.turned_at, state.overrun_out = self.station.length, 0.0
            state.turned = time
        elif phase == Phase.TO_REEL_OUT:
            state.turned_at, state.overrun_in = self.station.length, 0.0
            state.entry = self.pattern.most_tilt
            self.pattern.rejoin()

    def _reel_out(self, now: Bearings, downwind: float) -> Demand:
        control, state, depower = self._control, self._now, self._depower
        elevation = self.pattern.asked.elevation + state.tilt
        if state.phase == Phase.TO_REEL_OUT:
            elevation = max(elevation, now.elevation)
        factor = control.reel_out_factor or DEFAULT_REEL_OUT_FACTOR
        # Tether is spent where the pull is strong: at the best power, pull grows as speed squared.
        eagerness = min(math.sqrt(max(state.recent_pull, 0.0) / state.pull), _MOST_EAGER)
        speed = control.reel_out_speed or eagerness * factor * state.wind * math.cos(elevation)
        below_wing = now.elevation - _ENTRY_DEPTH - self.pattern.asked.elevation
        descent = _ENTRY_PACE * self._winch.max_acceleration / max(state.wind, 1.0)
        state.entry = min(state.entry, max(state.entry - descent * PERIOD, below_wing, 0.0))
        tilt = max(state.tilt, state.entry if descent < math.inf else 0.0)
        needed = self._speed_to_come(now, downwind)
        self._reel(max(speed, needed), math.inf)
        haste = self._haste(speed, max(needed, self.station.speed))
        if state.phase == Phase.REEL_OUT:
            state.pull += (self.station.pull - state.pull) * PERIOD / _MEMORY
            state.pull = max(state.pull, self._least)
        if state.phase == Phase.REEL_OUT and state.entry <= state.tilt:
            shed = depower.shed / depower.lift_span if depower else _USUAL_SHED
            state.tilt += _TILT_RATE * PERIOD * (haste + shed - _USUAL_SHED)
            state.tilt = _between(state.tilt, 0, self.pattern.most_tilt)
        return Demand(True, tilt, self._shed_for(haste, depower) if depower else 0.0)

    def _shed_for(self, haste: float, depower: Depower) -> float:
        """Shed at once, but give back slowly: a slow tape would be powered at each peak."""
        state = self._now
        if state.phase == Phase.REEL_OUT:
            state.shed += depower.lift_span * PERIOD * max(_SHED_GAIN * haste, -_REPOWER)
            state.shed = _between(state.shed, 0, min(depower.room, depower.shed + _AHEAD))
        if state.recent_pull < _SAFE_PULL * self._least:
            return min(state.shed / 2 - depower.shed, 0.0)
        return max(state.shed - depower.shed, depower.lift_span * haste)

    def _speed_to_come(self, now: Bearings, downwind: float) -> float:
        """The reel speed that the limit on force will soon need. A slow winch must start early.

        The pull grows as the square of the wind along the tether, less the reel speed.
        """
        state, station = self._now, self.station
        if self._most == math.inf:
            return 0.0
        level = math.cos(now.azimuth - downwind)
        if state.phase == Phase.REEL_OUT:
            inflow = now.wind_speed * math.cos(now.elevation) * level - station.speed
            load = math.sqrt(max(station.pull, 0.0) / self._most)
            state.inflow += (inflow - state.inflow) * PERIOD / _MEMORY
            state.load += (load - state.load) * PERIOD / _MEMORY
        climb = now.crossing_speed * math.cos(now.course) / now.distance
        lowest = self.pattern.lowest + max(state.tilt, state.entry - _ENTRY_DEPTH)
        elevation = min(max(now.elevation + climb * self._lead, lowest), now.elevation)
        bearable = _INFLOW_ALLOWANCE * state.inflow / max(state.load, _LEAST_LOAD)
        along = now.wind_speed * math.cos(elevation) * level
        # A fast wing may be at the bottom of its figure before the winch can get up to speed.
        deepest = max(now.elevation - _DIVE_TIME * now.apparent_speed / now.distance, lowest)
        gained = _HEAD_START * self._winch.max_acceleration
        along = max(along, now.wind_speed * math.cos(deepest) - gained)
        return along - max(bearable, self._least_inflow)

    def _haste(self, speed: float, running: float) -> float:
        """Above zero, the winch runs too near its top speed to hold its force in a gust."""
        top = self._winch.max_speed
        if top == math.inf:
            return -1.0
        return (running - max(_SHED_ABOVE * top, speed + _SLIP * top)) / top

    def _reel_in(self, now: Bearings, downwind: float, time: float) -> Demand:
        control, state, depower = self._control, self._now, self._depower
        speed = control.reel_in_speed or DEFAULT_REEL_IN_FACTOR * state.wind
        speed = min(speed, MARGIN * self._winch.max_speed)
        # Wait for the pull to fall, but not for ever; and do not drag the wing through zenith.
        bearable = state.pull * (_BEARABLE + (time - state.turned) / _LONGEST_WAIT)
        speed *= _between(2 - 2 * state.recent_pull / max(bearable, 4 * self._least), 0, 1)
        ahead = math.cos(now.elevation) * math.cos(now.azimuth - downwind)
        speed *= _between(_SLOWEST + ahead / _NEAR_ZENITH, _SLOWEST, 1)
        self._reel(-speed, control.reel_in_force or math.inf)
        if not depower:
            return Demand(False, state.tilt, 0.0)
        if control.depower_in is not None:
            return Demand(False, state.tilt, depower.shed_at(control.depower_in) - depower.shed)
        safe = max(_SAFE_PULL * self._least, _SAFE_SHARE * state.pull)
        too_much = math.log(max(self.station.pull, self._least) / safe)
        return Demand(
            False,
            state.tilt,
            depower.lift_span * _between(_UNLOAD_GAIN * too_much, -_GIVE_BACK, 1.0),
        )

    def _reel(self, speed: float, most: float) -> None:
        state = self._now
        state.speed += clip(speed - state.speed, _GENTLE_ACCELERATION * PERIOD)
        if self._speed_input not in self._inputs.manual:
            self.station.reel(state.speed, min(self._least, most), most)

    def _guess_inflow(self, system: SystemStructure) -> float:
        """The wind along the tether at which a good wing pulls all that the winch allows."""
        surface = system.wings[self._control.wing or next(iter(system.wings))].surface_b
        area = surface.projected_area if surface else 1.0
        return math.sqrt(self._most / (_HALF_DENSITY * area)) / _GOOD_GLIDE

    def _why_stuck(self, now: Bearings) -> str:
        phase = Phase(self._now.phase)
        goal = {
            Phase.REEL_OUT: f"the tether does not run out to {self._longest:g} m",
            Phase.TO_REEL_IN: "the winch cannot start to reel in",
            Phase.REEL_IN: f"the tether does not come in to {self._shortest:g} m",
            Phase.TO_REEL_OUT: "the wing does not reach its figure",
        }[phase]
        return (
            f"the autopilot is stuck in the phase {phase.name.lower()!r}: {goal}. The tether is "
            f"{self.station.length:.0f} m long and pulls {self.station.pull:.0f} N, with the wing "
            f"at {math.degrees(now.elevation):.0f}° elevation in {now.wind_speed:.1f} m/s of wind"
        )


def _between(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


def stroke_of(system: SystemStructure) -> tuple[float, float]:
    """The shortest and the longest tether of a cycle."""
    control = system.control
    assert control is not None
    winch = system.winches[control.winch or next(iter(system.winches))]
    shortest = control.min_length or system.tethers[winch.tethers[0]].length
    return shortest, control.max_length or _LENGTH_RATIO * shortest
