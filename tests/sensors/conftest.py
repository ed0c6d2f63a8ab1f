import pytest

import awe


@pytest.fixture
def rig():
    """A free body in a vacuum without gravity, with sensors that are on it unless they say."""

    def rig(*sensors, body=None, environment=None, **blocks):
        ball = {"name": "ball", "mass": 1, "inertia": [1, 2, 2.5], "pos": [0, 0, 0]} | (body or {})
        return awe.SystemStructure(
            environment=environment or {"gravity": 0, "air_density": 0},
            bodies=[ball],
            sensors=[{"name": row["type"], "body": "ball"} | row for row in sensors],
            **blocks,
        )

    return rig
