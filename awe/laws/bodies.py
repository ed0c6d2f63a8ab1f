"""Rigid bodies."""

from typing import Any

from awe.symbolic.law import law
from awe.symbolic.ports import Frame, Triple
from awe.symbolic.terms import Load, Torque


@law(stiffness=False)
def rigid_body(principal: Frame, *, mass: float, inertia: Triple) -> Any:
    """The Newton-Euler equations, on the principal frame at the centre of mass."""
    R_p_to_w = principal.R
    omega_p = R_p_to_w.T * principal.omega
    omega_rate_p = R_p_to_w.T * principal.omega_rate
    momentum_p = omega_p.multiply_elementwise(inertia)
    torque_p = -omega_rate_p.multiply_elementwise(inertia) - omega_p.cross(momentum_p)
    return (
        Load(mass * (principal.gravity - principal.acc), on=principal),
        Torque(R_p_to_w * torque_p, on=principal),
    )


@law(stiffness=False)
def spin_damping(body: Frame, *, damping: Triple) -> Any:
    """Damps the turn rate about each body axis, in N m s."""
    omega_b = body.R.T * body.omega
    return Torque(-body.R * omega_b.multiply_elementwise(damping), on=body)
