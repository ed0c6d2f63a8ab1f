import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from awe.core.units import parse_quantity


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("4 mm", "m", 0.004),
        ("4mm", "mm", 4),
        ("55 GPa", "Pa", 55e9),
        ("55e9", "Pa", 55e9),
        ("12 kn", "m/s", 12 * 1852 / 3600),
        ("12 kN", "N", 12_000),
        ("36 km/h", "m/s", 10),
        ("170 g/m²", "kg/m2", 0.17),
        ("0.97 g/cm^3", "kg/m3", 970),
        ("30 1/s", "1/s", 30),
        ("2 kg·m2", "kg m2", 2),
        ("3 Nm/rad", "N m/rad", 3),
        ("60 rpm", "rad/s", math.tau),
        ("1 rad", "deg", math.degrees(1)),
        ("−5°", "deg", -5),
        ("5 %", "", 0.05),
        ("0,5 kg", "kg", 0.5),
        ("0,125", "m", 0.125),
    ],
)
def test_quantities_convert(text, unit, value):
    assert parse_quantity(text, unit) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3 kg", "cannot be converted to m"),
        ("3 deg", "cannot be converted to m"),
        ("3 furlong", "not a known unit"),
        ("1,500", "could mean 1.500 or 1500"),
        ("1 000", "not a number"),
        ("1.000,5", "not a number"),
        ("nan", "not a number"),
    ],
)
def test_doubtful_quantities_are_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_quantity(text, "m")


@given(st.floats(-1e12, 1e12))
def test_a_bare_number_is_read_exactly(number):
    assert parse_quantity(repr(number), "m") == number
