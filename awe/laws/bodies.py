"""Rigid bodies."""

from typing import Any

from awe.symbolic.law import law
from awe.symbolic.ports import Expr, Frame, Point, Scalar, Triple, Vector
from awe.symbolic.terms import Load, Torque


@law(stiffness=False, gentle=True)
def rigid_body(principal: Frame, *, mass: float, inertia: Triple) -> Any:
    """The Newton-Euler equations, on the principal frame at the centre of mass."""
    return (
        Load(mass * (principal.gravity - principal.acc), on=principal),
        Torque(
            _euler_torque(principal.R, principal.omega, principal.omega_rate, inertia), principal
        ),
    )


def _euler_torque(R_p_to_w: Expr, omega_w: Vector, omega_rate_w: Vector, inertia: Vector) -> Vector:
    omega_p, omega_rate_p = R_p_to_w.T * omega_w, R_p_to_w.T * omega_rate_w
    momentum_p = omega_p.multiply_elementwise(inertia)
    return R_p_to_w * (-omega_rate_p.multiply_elementwise(inertia) - omega_p.cross(momentum_p))


@law(gentle=True)
def moving_world_mass(point: Point, newtonian: Frame, mass: Scalar) -> Any:
    """What a mass feels because the world moves in the Newtonian frame: Coriolis and the rest."""
    arm, spin = point.pos - newtonian.pos, newtonian.omega
    carried = newtonian.acc + newtonian.omega_rate.cross(arm)
    carried += spin.cross(2 * (point.vel - newtonian.vel) - spin.cross(arm))
    return Load(mass * carried, on=point)


@law(stiffness=False, gentle=True)
def moving_world_spin(principal: Frame, newtonian: Frame, *, inertia: Triple) -> Any:
    """Likewise for a body's spin: Euler's torque in the Newtonian frame, less that in the world."""
    R, omega, still = principal.R, principal.omega, 0 * principal.omega
    omega_rate = -newtonian.omega_rate - newtonian.omega.cross(omega)
    torque = _euler_torque(R, omega - newtonian.omega, omega_rate, inertia)
    return Torque(torque - _euler_torque(R, omega, still, inertia), on=principal)


@law(stiffness=False)
def spin_damping(body: Frame, *, damping: Triple) -> Any:
    """Damps the turn rate about each body axis, in N m s."""
    omega_b = body.R.T * body.omega
    return Torque(-body.R * omega_b.multiply_elementwise(damping), on=body)
