import math

import numpy as np
import pymap3d
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

import awe

SPIN = 7.292115e-5
TUMBLING = {"omega_b": [2, 0.5, 3], "vel_w": [1, 2, 3]}


def now(system, name, time=0):
    sim = awe.Simulation(system, rtol=1e-8)
    if time:
        sim.step(time)
    return sim.view.sensor(name)


@pytest.mark.parametrize("latitude", [0, 37, -60, 90])
def test_at_rest_on_the_ground_they_read_normal_gravity_and_the_earths_rate(rig, latitude):
    body = {"pos": [0, 0, 0.1], "hull": {"size": [1, 1, 0.2]}}
    kinds = ({"type": kind} for kind in ("accelerometer", "gyroscope", "imu"))
    sim = awe.Simulation(rig(*kinds, body=body, environment={"planet": {"latitude": latitude}}))
    sim.step(2)
    sine, cosine = math.sin(math.radians(latitude)), math.cos(math.radians(latitude))
    normal = 9.7803253359 * (1 + 0.00193185265241 * sine**2)
    normal /= math.sqrt(1 - 0.00669437999013 * sine**2)
    for name in ("accelerometer", "imu"):
        assert sim.view.sensor(name).acceleration == approx([0, 0, normal], abs=1e-5)
    for name in ("gyroscope", "imu"):
        rate = np.radians(sim.view.sensor(name).rate)
        assert rate == approx([0, SPIN * cosine, SPIN * sine], abs=1e-8)


@pytest.mark.parametrize(
    "world",
    [
        {"environment": {"planet": {"latitude": 40}, "air_density": 0}},
        {"environment": {"air_density": 0}, "body": {"gravity": [1, 0, -3]}},
        {
            "frames": [{"name": "deck", "omega": [10, 0, 30], "acc": [1, 0, 0]}],
            "multibody_frame": "deck",
            "newtonian_frame": "root",
        },
    ],
)
def test_free_fall_reads_zero_in_any_world(rig, world):
    body = {"pos": [3, 0, 500], "vel_w": [200, 50, 0]} | world.get("body", {})
    system = rig({"type": "accelerometer", "rate": 333}, **world | {"body": body})
    assert now(system, "accelerometer", 1.0).acceleration == approx([0, 0, 0], abs=1e-6)


def test_place_axes_and_scale(rig):
    pose = {"pos": [0.5, 0, 0], "rot": [0, 0, 90]}
    system = rig(
        {"type": "accelerometer", **pose},
        {"type": "gyroscope", "rot": [90, 0, 0], "parameters": {"scale": np.diag([1, 2, 1])}},
        body={"omega_b": [0, 0, 3]},
    )
    assert now(system, "accelerometer", 1).acceleration == approx([0, 4.5, 0], abs=1e-6)
    assert now(system, "gyroscope", 1).rate == approx([0, 2 * math.degrees(3), 0], abs=1e-6)


def test_a_place_in_cad(rig):
    turned = {"pos": [1, 2, 3], "Q_b_to_w": [0.6, 0, 0, 0.8]}
    system = rig({"type": "gps", "pos_cad": [2, 2, 4]}, body=turned)
    assert now(system, "gps").pos_w == approx([2, 2, 4])


def test_imu_increments_chain_to_the_true_attitude_and_velocity(rig):
    place = {"pos": [0.3, 0.1, 0], "rate": 50}
    system = rig({"type": "imu", **place}, {"type": "motion_capture", **place}, body=TUMBLING)
    run = awe.simulate(system, 2, sample=0.02, rtol=1e-9).squeeze()
    attitude, gained_w = Rotation.identity(), np.zeros(3)
    for turn, boost in zip(run.imu_delta_angle.values, run.imu_delta_velocity.values, strict=True):
        half = Rotation.from_rotvec(turn / 2, degrees=True)
        gained_w += (attitude * half).apply(boost)
        attitude = attitude * half * half
    assert attitude.as_matrix() == approx(run.R_b_to_w[-1].values, abs=1e-7)
    swing_w = np.cross(np.radians(run.omega_w.values), run.R_b_to_w.values @ place["pos"])
    assert gained_w == approx(swing_w[-1] - swing_w[0], abs=1e-7)
    captured = Rotation.from_quat(run.motion_capture_attitude[-1].values, scalar_first=True)
    assert captured.as_matrix() == approx(run.R_b_to_w[-1].values)
    seldom = awe.simulate(system, 2, sample=1, rtol=1e-9).squeeze()
    assert seldom.imu_delta_angle[-1].values == approx(run.imu_delta_angle[-1].values, abs=1e-6)


def test_magnetometer_with_iron(rig):
    soft, hard = [[1.1, 0.1, 0], [0, 0.9, 0], [0, 0.2, 1]], [1e-6, 0, -2e-6]
    row = {"type": "magnetometer", "rot": [0, 0, 90]}
    system = rig(
        row | {"parameters": {"soft_iron": soft, "hard_iron": hard}},
        body={"pos": [4499, -2501, 20e3]},
        environment={"planet": {"latitude": 52, "date": 2027}},
    )
    east, north, up = awe.Site.of(system).magnetic_field([4499, -2501, 20e3])
    expected = np.dot(soft, [north, -east, up]) + hard
    assert now(system, "magnetometer").field == approx(expected, abs=1.2e-11)


def test_air_data_aloft_and_under_water(rig):
    rows = [{"type": "barometer"}, {"type": "thermometer", "bias": 1}, {"type": "pitot"}]
    rows.append({"type": "pitot", "name": "rear", "rot": [0, 0, 180]})
    weather = {"wind": {"speed": 5}, "sea": {"density": 1000}}
    aloft = rig(*rows, body={"pos": [0, 0, 1000], "vel_w": [25, 7, 0]}, environment=weather)
    assert now(aloft, "barometer").pressure == approx(89_874.6, abs=0.1)
    assert now(aloft, "thermometer").temperature == approx(282.65)
    assert now(aloft, "pitot").airspeed == approx(20)
    assert now(aloft, "pitot").pressure == approx(1.11164 * 200, rel=1e-5)
    assert now(aloft, "rear").airspeed == 0
    deep = rig(*rows, body={"pos": [0, 0, -20], "vel_w": [2, 0, 0]}, environment=weather)
    assert now(deep, "barometer").pressure == approx(101_325 + 1000 * 9.81 * 20)
    assert now(deep, "pitot").pressure == approx(2000)
    even = rig(*rows, body={"pos": [0, 0, 100]}, environment={"air_density": 1.225})
    assert now(even, "barometer").pressure == approx(101_325 - 1.225 * 9.81 * 100, abs=0.1)


def test_a_pitot_feels_the_slipstream(rig):
    fan = {"coefficients": [0.01, 0], "max_rpm": 1000, "rpm": 1000, "slipstream": 0.5}
    body = {"mass": 1e9, "inertia": [1, 1, 1], "thrusters": [{"name": "fan", **fan}]}
    system = rig({"type": "pitot"}, body=body, environment={"gravity": 0})
    assert now(system, "pitot", 2).airspeed == approx(5, rel=1e-4)


def test_gps_far_from_the_site_reads_in_its_own_east_north_and_up(rig):
    place = 10, 80, 2000
    pos_w = pymap3d.geodetic2enu(*place, 50, 5, 0)
    vel_w = pymap3d.uvw2enu(*pymap3d.enu2uvw(3, 4, 1, *place[:2]), 50, 5)
    system = rig(
        {"type": "gps", "bias": [0, 0, 7, 0, 0, 0]},
        body={"pos": pos_w, "vel_w": vel_w},
        environment={"planet": {"latitude": 50, "longitude": 5}},
    )
    gps = now(system, "gps")
    assert (gps.latitude, gps.longitude, gps.altitude) == approx((10, 80, 2007), rel=1e-9)
    assert (*gps.velocity, gps.ground_speed) == approx((3, 4, 1, 5))


def test_rc_channels_echo_inputs(rig):
    fan = {"name": "fan", "coefficients": [0, 0], "max_rpm": 1000}
    system = rig(
        {"type": "rc_channels", "name": "rc", "channels": [1500, "ball.fan", 1]},
        {"type": "rc_channels", "name": "small", "channels": ["rc.chan_3"]},
        body={"thrusters": [fan]},
    )
    sim = awe.Simulation(system)
    sim.step(1, {"rc.chan_3": 7, "ball.fan": 800})
    values = sim.result().rc_channels_values.values
    np.testing.assert_equal(values[:, 0], [[1500, 0, 1], [1500, 800, 7]])
    np.testing.assert_equal(values[-1, 1], [7, np.nan, np.nan])
    assert sim["rc_channels_count"].tolist() == [3, 1]


def test_line_sensors_at_both_ends_and_sensors_on_a_particle_wing():
    kite = awe.load("soft_kite")
    (wing,), (tether,) = kite.wings, kite.tethers.values()
    ends = {"low": {}, "high": {"body": wing}}
    rows = [
        {"name": f"{kind} {end}", "type": kind, "tether": tether.name, **place}
        for end, place in ends.items()
        for kind in ("load_cell", "line_angle")
    ]
    rows += [
        {"name": kind, "type": kind, "body": wing, "pos": [1, 4, 2], "rate": 1000}
        for kind in ("accelerometer", "gps", "motion_capture")
    ]
    sim = awe.Simulation(awe.SystemStructure(kite.spec, sensors=rows), rtol=1e-6)
    sim.step(1.01, {"steering": 0.3})
    for _ in range(2):
        sim.step(0.001)
    run = sim.result().isel(time=slice(1, None)).squeeze()
    first = run.isel(time=0)
    tension = first.tension.sel(segment=[tether.segments[0], tether.segments[-1]])
    assert first.load_cell_force.values == approx(tension.values)
    pos_w = first.pos_w.sel(point=list(tether.points)).values
    lines = pos_w[1] - pos_w[0], (pos_w[-2] - pos_w[-1]) @ first.R_b_to_w.values
    x, y, z = np.transpose(lines)
    assert first.line_angle_elevation.values == approx(np.degrees(np.arctan2(z, np.hypot(x, y))))
    assert first.line_angle_azimuth.values == approx(np.degrees(np.arctan2(-y, x)))
    acc_w = (run.gps_velocity[2] - run.gps_velocity[0]).values / 0.002
    felt_w = run.R_b_to_w[1].values @ run.accelerometer_acceleration[1].values
    assert felt_w == approx(acc_w + [0, 0, 9.81], abs=0.02)
    assert np.linalg.norm(sim.frames.motion(wing).omega_rate) > 0.1
