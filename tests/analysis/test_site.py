"""Against the published values of each standard."""

import math
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import awe

FRAMES = ["geodetic", "enu", "ned", "ecef", "eci"]
COF = (files("pygeomag") / "wmm" / "WMM_2020.COF").read_text()


def on_planet(**planet):
    return {
        "environment": {"planet": {"latitude": 80, **planet}, "ground_altitude": 30},
        "bodies": [{"name": "ball", "mass": 1, "inertia": [1, 1, 1], "pos": [4e3, -3e3, 900]}],
    }


def test_the_worked_examples_of_epsg_guidance_note_7_2():
    site = awe.Site(55, 5, 200)
    place = 53 + 48 / 60 + 33.82 / 3600, 2 + 7 / 60 + 46.38 / 3600, 73
    for frame, published in {
        "ecef": (3_771_793.968, 140_253.342, 5_124_304.349),
        "enu": (-189_013.869, -128_642.040, -4_220.171),
        "ned": (-128_642.040, -189_013.869, 4_220.171),
    }.items():
        assert site.convert(place, "geodetic", frame) == approx(published, abs=1e-3)


@given(
    st.tuples(st.floats(-89.9, 89.9), st.floats(-179, 179), st.floats(-11e3, 1e5)),
    st.permutations(FRAMES),
    st.sampled_from([0, 1 / 298.257223563]),
)
def test_conversions_chain(place, frames, flattening):
    site, pos = awe.Site(-33, 151, 40, date=2027.3, flattening=flattening), place
    for source, target in zip(["geodetic", *frames], [*frames, "geodetic"], strict=True):
        pos = site.convert(pos, source, target, time=5000)
    assert pos[:2] == approx(place[:2], abs=1e-8)
    assert pos[2] == approx(place[2], abs=1e-3)


def test_the_earth_rotation_angle_of_sofas_test():
    x_axis = awe.Site(0, date="2007-10-15").rotation("ecef", "eci")[:, 0]
    assert math.atan2(x_axis[1], x_axis[0]) == approx(0.4022837240028158, abs=1e-9)


def test_a_run_agrees_with_its_site():
    system = awe.SystemStructure(on_planet(longitude=-70, date=2026.5))
    sim, site = awe.Simulation(system), awe.Site.of(system)
    sim.step(3)
    pos_w = sim["body_pos_w"][0]
    for frame in FRAMES[1:]:
        seen = sim.frames.motion("ball", seen_from=frame)
        assert seen.pos == approx(site.convert(pos_w, "enu", frame, time=3), abs=1e-6)
        assert seen.R == approx(site.rotation("enu", frame, 3) @ sim["R_b_to_w"][0], abs=1e-12)
    run = sim.result().isel(time=-1, body=0)
    logged = [run[name].item() for name in ("latitude", "longitude", "altitude")]
    assert logged == approx(sim.frames.geodetic("ball"))
    assert site.convert(logged, "geodetic", "enu") == approx(pos_w, abs=1e-6)


@pytest.mark.parametrize(("latitude", "published"), [(0, 9.7803253359), (90, 9.8321849378)])
def test_normal_gravity_of_wgs84(latitude, published):
    assert awe.Site(latitude).gravity() == approx([0, 0, -published], abs=1e-6)


def test_the_1976_standard_atmosphere():
    table = {
        0: (288.150, 101_325, 1.2250),
        5_000: (255.676, 54_048, 0.73643),
        20_000: (216.650, 5_529.3, 0.088910),
        30_000: (226.509, 1_197.0, 0.018410),
        50_000: (270.650, 79.779, 0.0010269),
    }
    found = awe.Site(45).atmosphere([(0, 0, height) for height in table])
    assert np.transpose(found) == approx(np.array(list(table.values())), rel=5e-5)


@pytest.mark.parametrize(
    ("year", "km", "latitude", "longitude", "north", "east", "down"),
    [
        (2025, 0, 80, 0, 6521.6, 145.9, 54791.5),
        (2025, 0, 0, 120, 39677.8, -109.6, -10580.2),
        (2025, 0, -80, 240, 6117.5, 15751.9, -52022.5),
        (2025, 100, 80, 0, 6216.0, 92.4, 52598.8),
        (2020, 0, 80, 0, 6570.4, -146.3, 54606.0),
        (2022.5, 100, -80, 240, 5815.0, 14803.0, -49755.3),
    ],
)
def test_noaas_test_values_of_the_magnetic_model(year, km, latitude, longitude, north, east, down):
    field = awe.Site(latitude, longitude, date=year).magnetic_field([0, 0, 1000 * km])
    assert 1e9 * field == approx([east, north, -down], abs=0.06)
    far = awe.Site(10, 20, date=year)
    place = latitude, longitude, 1000 * km
    seen_from_afar = far.magnetic_field(far.convert(place, "geodetic", "enu"))
    assert seen_from_afar @ far.local_axes(place) == approx(field, abs=1e-13)


@pytest.mark.parametrize("latitude", [-65, 0, 52, 90])
def test_the_fast_field_is_within_a_hundredth_of_a_nanotesla(latitude):
    site, corners = awe.Site(latitude, 135), np.random.default_rng(0).choice([-499, 499], (20, 3))
    for pos_w in (corners, corners + 7000):
        assert site.fast_magnetic_field(pos_w) == approx(site.magnetic_field(pos_w), abs=1e-11)


def test_a_magnetic_model_is_named_or_held_and_travels_with_the_system(write):
    write(COF.replace("\n", "\r\n"), "old.COF")
    system = awe.SystemStructure(on_planet(date=2021, magnetic_model=str(write(COF, "a.COF"))))
    text = write(system.to_yaml(), "copy/system.yaml")
    named = write(
        "{include: copy/system.yaml, environment: {planet: {magnetic_model: old.COF}}}", "b.yaml"
    )
    expected = awe.Site(80, 0, 30, date=2021).magnetic_field()
    for path in (text, named):
        assert awe.Site.of(awe.load(path)).magnetic_field() == approx(expected, abs=1e-15)
    assert awe.Site(80, date=2040, magnetic_model=COF).magnetic_field()[2] < 0


def test_the_sun_of_nrels_worked_example():
    sun = awe.Site(39.742476, -105.1786, 1830.14, date="2003-10-17T12:30:00-07:00").sun(
        [30, 43_230]
    )
    assert (sun.elevation[0], sun.azimuth[0]) == approx((39.872046, 194.34024), abs=2e-4)
    assert sun.direction_w[1, 2] < 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: awe.Site(91), "out of range"),
        (lambda: awe.Site(0).sun(), "needs a 'date'"),
        (lambda: awe.Site(0, date=2031).magnetic_field(), "2010 to 2029"),
        (lambda: awe.Site(0, magnetic_model="none.COF"), "does not exist"),
        (lambda: awe.Site(0, magnetic_model=COF[:2000]), "missing|no row"),
        (lambda: awe.Site(0, magnetic_model=COF.replace("4652.9", "x")), "numbers expected"),
        (lambda: awe.Site(0).convert([1, 2], "enu", "ned"), "no positions"),
        (lambda: awe.Site(0).convert([120, 2, 0], "geodetic", "ned"), "beyond 90"),
        (lambda: awe.Site(0).convert([1, 2, 3], "enu", "ecf"), "Did you mean 'ecef'"),
        (lambda: awe.Site.of(awe.SystemStructure(bodies=on_planet()["bodies"])), "flat Earth"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(awe.InputError, match=message):
        call()
