"""An inertial measurement unit, which integrates over each of its intervals."""

from typing import Any

import numpy as np

from awe.core.arrays import Floats
from awe.sensors.kind import IDENTITY, sensor
from awe.sensors.probe import Probe, times

_UNITS = {"delta_angle": "deg", "delta_velocity": "m/s", "rate": "deg/s", "acceleration": "m/s2"}


@sensor(_UNITS, errors=6, needs=["axes", "earlier"])
def imu(
    probe: Probe,
    error: Floats,
    *,
    gyroscope_scale: Any = IDENTITY,
    accelerometer_scale: Any = IDENTITY,
    integrates: Any = True,
) -> dict[str, Floats]:
    """The errors are those of the mean rate, and then of the mean acceleration."""
    elapsed = (probe.time - probe.earlier.time)[:, None]
    turn, boost = _increments(probe, probe.earlier, elapsed)
    averaged = (elapsed > 0) & (integrates[:, None] != 0)
    divisor = np.where(averaged, elapsed, 1.0)
    rate = np.where(averaged, turn / divisor, probe.own(probe.inertial_omega_w))
    acceleration = np.where(averaged, boost / divisor, probe.own(probe.specific_force_w))
    rate = np.degrees(times(gyroscope_scale, rate)) + error[:, :3]
    acceleration = times(accelerometer_scale, acceleration) + error[:, 3:]
    return {
        "delta_angle": rate * elapsed,
        "delta_velocity": acceleration * elapsed,
        "rate": rate,
        "acceleration": acceleration,
    }


def _increments(now: Probe, then: Probe, elapsed: Floats) -> tuple[Floats, Floats]:
    """The rotation vector from one attitude to the next, which holds the coning exactly, and the
    integral of the specific force in the axes halfway between the two."""
    from scipy.spatial.transform import Rotation

    world_turn = Rotation.from_rotvec((then.world_omega_w + now.world_omega_w) / 2 * elapsed)
    relative = then.R_s_to_w.mT @ world_turn.as_matrix() @ now.R_s_to_w
    turn = Rotation.from_matrix(relative, assume_valid=True).as_rotvec()
    boost_w = now.vel_w - then.vel_w - (then.free_fall_w + now.free_fall_w) / 2 * elapsed
    # The mean of the two is that at the middle, but for the cosine of half the turn.
    boost, angle = (then.own(boost_w) + now.own(boost_w)) / 2, np.linalg.norm(turn, axis=1)[:, None]
    axis = turn / (angle + 1e-300)
    along = axis * np.sum(axis * boost, axis=1, keepdims=True)
    return turn, along + (boost - along) / np.cos(angle / 2)
