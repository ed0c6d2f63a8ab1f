import re

import pytest

import awe
from awe.io.load import load_text

MARKUP = '</script><img src=x onerror=window.pwned=1><a href="x">&amp;</a><b>$%{y}'


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def marked_flight():
    """Ten seconds of a soft kite, whose wing, tether and an actuator have markup for names."""
    text = awe.load("soft_kite").to_yaml()
    text = re.sub(r"(?<=: )(kite|main)(?=[,}\n])|(?<=[\[ ])main(?=\]|\n)", f"'{MARKUP}'", text)
    system = load_text(text, "marked.yaml")
    assert list(system.wings) == list(system.tethers) == [MARKUP]
    return awe.simulate(system, 10)
