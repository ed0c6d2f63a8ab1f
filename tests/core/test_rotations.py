import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from awe.core.rotations import matrix_of, quaternion_of, shortest_turn, unit

seeds = st.integers(0, 2**32 - 1)


@given(seeds)
def test_quaternions_agree_with_scipy(seed):
    rotation = Rotation.random(rng=seed)
    quaternion = rotation.as_quat(canonical=True, scalar_first=True)
    assert_allclose(matrix_of(quaternion), rotation.as_matrix(), atol=1e-14)
    assert_allclose(quaternion_of(rotation.as_matrix()), quaternion, atol=1e-14)


@given(seeds)
def test_the_shortest_turn_keeps_the_common_normal(seed):
    old, new = np.random.default_rng(seed).normal(size=(2, 3))
    turn = shortest_turn(old, new, half_turn_axis=np.ones(3))
    assert_allclose(turn @ unit(old), unit(new), atol=1e-13)
    assert_allclose(turn @ np.cross(old, new), np.cross(old, new), atol=1e-13)


def test_opposite_directions_turn_about_the_given_axis():
    x, y, z = np.eye(3)
    assert_allclose(shortest_turn(z, -z, y) @ [1, 2, 3], [-1, 2, -3], atol=1e-15)
