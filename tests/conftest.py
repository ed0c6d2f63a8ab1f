import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of third-party kites, polars and measurements."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("AWE_REFERENCE_DATA", default))
    if not folder.is_dir():
        pytest.skip(f"no reference data in {folder}; set AWE_REFERENCE_DATA")
    return folder
