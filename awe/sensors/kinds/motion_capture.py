"""A motion capture marker."""

from awe.core.arrays import Floats
from awe.sensors.kind import sensor
from awe.sensors.probe import Probe


@sensor({"pos_w": "m", "attitude": "1"}, errors=6, needs=["axes"])
def motion_capture(probe: Probe, error: Floats) -> dict[str, Floats]:
    """The errors are a shift along the world's axes, and then a turn about them in degrees."""
    from scipy.spatial.transform import Rotation

    twist = Rotation.from_rotvec(error[:, 3:], degrees=True).as_matrix()
    attitude = Rotation.from_matrix(twist @ probe.R_s_to_w, assume_valid=True)
    quaternion = attitude.as_quat(canonical=True, scalar_first=True)
    return {"pos_w": probe.pos_w + error[:, :3], "attitude": quaternion}
