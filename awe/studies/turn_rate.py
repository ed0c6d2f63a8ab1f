"""Fit the turn-rate law to a flight, logged or simulated."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from awe.control.pumping import Phase
from awe.core.errors import InputError, Problem, Source, suggest

if TYPE_CHECKING:
    import xarray as xr

_DELAYS = np.arange(0, 1.51, 0.05)
_LEAST_SAMPLES = 20
_LEAST_STEERING = 1e-4


class TurnRateLaw(NamedTuple):
    """rate = gain * v * (steering(t - delay) + offset) + gravity * sin(heading) cos(elevation) / v

    with v the apparent speed. `gain` is in rad/m, and `gravity` in m/s².
    """

    gain: float
    offset: float
    gravity: float
    delay: float
    r_squared: float


def fit_turn_rate(flight: "xr.Dataset", steering: str = "steering") -> TurnRateLaw:
    """Least squares over a result or a flight log; of pumping cycles, over their reel-out."""
    log = flight if "steering" in flight else as_flight_log(flight, steering)
    time, speed = log.time.values, log.apparent_speed.values
    heading, elevation = np.radians(log.heading.values), np.radians(log.elevation.values)
    if "turn_rate" in log:
        rate = np.radians(log.turn_rate.values)
    else:  # The direction of zenith turns too, as the wing goes round it.
        rate = _slope(heading, time) - _slope(np.radians(log.azimuth.values), time) * np.sin(
            elevation
        )
    steered = np.isfinite(log.steering.values)
    used = np.isfinite(rate + heading + elevation) & (speed > 0) & log.reel_out.values
    if used.sum() < _LEAST_SAMPLES or np.nanstd(log.steering.values[used]) < _LEAST_STEERING:
        found, at = "there is too little steering to fit a law to", Source(log.attrs.get("name"))
        raise InputError(Problem(at, found, "Give a flight of figures."))
    rate, speed = rate[used], speed[used]
    weight = (np.sin(heading) * np.cos(elevation))[used] / speed
    laws = []
    for delay in _DELAYS:
        delayed = np.interp(time[used] - delay, time[steered], log.steering.values[steered])
        terms = np.column_stack([speed * delayed, speed, weight])
        gain, bias, gravity = factors = np.linalg.lstsq(terms, rate, rcond=None)[0]
        explained = 1 - np.mean((terms @ factors - rate) ** 2) / rate.var()
        laws.append(TurnRateLaw(*map(float, (gain, bias / gain, gravity, delay, explained))))
    return max(laws, key=lambda law: law.r_squared)


def as_flight_log(run: "xr.Dataset", steering: str, **parts: str) -> "xr.Dataset":
    """A result as a flight log. `parts` name the wing, tether or winch, if not first."""
    actuators = run.actuator.values.tolist() if "actuator" in run.dims else []
    if steering not in actuators:
        found = f"this run has no actuator {steering!r}"
        raise InputError(Problem(Source(path="steering"), found, suggest(steering, actuators)))
    log = run.sel(parts)
    log = log.isel({dim: 0 for dim in ("wing", "tether", "winch") if dim in log.dims})
    phase = log.get("phase", Phase.REEL_OUT + 0 * log.time)
    return log.assign(
        steering=log.actuator_value.sel(actuator=steering),
        reel_out=phase == Phase.REEL_OUT,
        reel_in=phase == Phase.REEL_IN,
    )


def _slope(angle: np.ndarray, time: np.ndarray) -> np.ndarray:
    known = np.isfinite(angle)
    return np.gradient(np.interp(time, time[known], np.unwrap(angle[known])), time)
