"""The inner loop of a rotor kite: one attitude law, from a hover to full speed.

The air's moments are predicted for the attitude that is wanted, not for the one that it has. So the
tail still steadies it at speed, far faster than this loop could.
"""

import math

import numpy as np

from awe.control.pilots.airframe import PITCH, ROLL, STILL, SURGE, YAW
from awe.control.pilots.allocation import Allocator
from awe.control.pilots.effectors import Span
from awe.control.pilots.floats import Remembering, clip
from awe.control.pilots.vtol_airframe import RotorKite
from awe.control.pilots.vtol_effectors import alpha_of, attachment
from awe.control.pilots.vtol_motion import Demand, Situation, cross
from awe.core.rotations import matrix_of, quaternion_of

_ANGLE_GAINS, _RATE_GAINS = np.array([2.5, 3.5, 3.0]), np.array([7.0, 10.0, 9.0])
_LEARNING_RATE = 0.6
"""These are in 1/s. The kite's inertia and aerodynamics turn them into moments."""
_LARGEST_ERROR, _LARGEST_LEARNT = 0.3, 0.1
_PRIORITIES = {SURGE: 0.3, ROLL: 0.3, PITCH: 1.0, YAW: 1.0}
_CREEPING, _FLYING, _CRUISING = 0.3, 1.6, 4.0
"""In stall speeds. Past `_FLYING` the surfaces steer, and the rotors only help."""


class AttitudeLoop(Remembering):
    MEMORY = ("_trim_b",)

    def __init__(self, kite: RotorKite) -> None:
        self._kite, self._effectors = kite, [*kite.rotors, *kite.surfaces]
        self._on_rotors, self._on_surfaces = (
            Allocator(self._effectors, self._spans_at(pace * kite.stall_speed), _PRIORITIES)
            for pace in (_CREEPING, _CRUISING)
        )
        self._trim_b = np.zeros(3)

    def commands(self, now: Situation, demand: Demand, dt: float) -> dict[str, float]:
        kite = self._kite
        error_b = 2 * quaternion_of(now.R_b_to_w.T @ demand.R_b_to_w)[1:]
        error_b *= _LARGEST_ERROR / max(math.hypot(*error_b), _LARGEST_ERROR)
        learnt_b = _LEARNING_RATE * dt * error_b.clip(-_LARGEST_LEARNT, _LARGEST_LEARNT)
        self._trim_b = (self._trim_b + learnt_b).clip(-_LARGEST_ERROR, _LARGEST_ERROR)
        flow_b = now.air_vel_w @ now.R_b_to_w
        aimed_flow_b = (flow_b @ matrix_of([2, *error_b])).tolist()
        flying = attachment(aimed_flow_b, kite.stall_alpha) * now.airspeed
        gains = _ANGLE_GAINS * (1 + clip(flying / (_CRUISING * kite.stall_speed), 0, 1))
        omega_b = demand.omega_w @ now.R_b_to_w + gains * (error_b + self._trim_b)

        moment_b = kite.inertia * _RATE_GAINS * (omega_b - now.omega_b)
        moment_b -= kite.density / 2 * flying * (kite.rate_moments @ omega_b)
        moment_b[1] -= now.pressure * kite.pitching(alpha_of(aimed_flow_b))
        moment_b += now.tether_force * cross(kite.hook_b, now.radial_w @ now.R_b_to_w)

        spans = [rotor.meet(flow_b.tolist(), now.omega_b.tolist()) for rotor in kite.rotors]
        spans += [surface.meet(aimed_flow_b, omega_b.tolist()) for surface in kite.surfaces]
        allocator = self._on_surfaces if flying > _FLYING * kite.stall_speed else self._on_rotors
        forces = allocator.share([-demand.thrust, *moment_b.tolist()], spans)
        return {part.name: part.command(f) for part, f in zip(self._effectors, forces, strict=True)}

    def feathered(self, now: Situation) -> dict[str, float]:
        """The commands that give the wind least hold on its surfaces."""
        flow_b = (now.air_vel_w @ now.R_b_to_w).tolist()
        return {
            part.name: part.command(part.meet(flow_b, STILL)[1]) for part in self._kite.surfaces
        }

    def _spans_at(self, airspeed: float) -> list[Span]:
        return [part.meet((-airspeed, 0.0, 0.0), STILL) for part in self._effectors]
