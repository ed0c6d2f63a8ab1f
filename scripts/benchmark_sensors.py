"""What sensors add to the CPU time of a fleet, and what it costs a plugin to read one."""

import time

import awe

WALKING = {"noise": 0.1, "bias_walk": 0.01, "bias_time_constant": 1}
KINDS = {
    **dict.fromkeys(("accelerometer", "gyroscope"), WALKING),
    **dict.fromkeys(("magnetometer", "barometer", "thermometer", "pitot"), {"noise": 1e-6}),
}
OTHERS = dict.fromkeys(("imu", "gps", "motion_capture"), WALKING)


def fleet(count, kinds):
    body = {"mass": 1, "inertia": [1, 2, 2.5], "omega_b": [0.1, 0.2, 0.3], "vel_w": [15, 0, 0]}
    return awe.SystemStructure(
        environment={"planet": {"latitude": 52}},
        bodies=[{"name": k, "pos": [0, 10 * k, 3000], **body} for k in range(count)],
        sensors=[
            {"name": f"{k}.{kind}", "type": kind, "body": k, "rate": 2000, **errors}
            for k in range(count)
            for kind, errors in kinds.items()
        ],
    )


def seconds(count, kinds, duration, step=0.05, read=lambda sim: None, **settings):
    """To set up, and for one simulated second. Also the steps of one."""
    began = time.process_time()
    sim = awe.Simulation(fleet(count, kinds), **settings)
    ready = time.process_time()
    for _ in range(round(duration / step)):
        sim.step(step)
    spent = time.process_time() - ready
    return ready - began, spent / duration, sim.stepper.control["steps"].item() / duration


class Reader:
    rate = 1000

    def __init__(self, name):
        self.name = name

    def work(self, view):
        if self.name:
            view.sensor(self.name)


if __name__ == "__main__":
    seconds(1, KINDS | OTHERS, 1)
    print("Six sensors on each body, at 2,000 Hz, logged at 20 Hz")
    for count in (20, 200, 2000):
        (bare_setup, bare, bare_steps), (setup, cost, steps) = (
            seconds(count, kinds, 5) for kinds in ({}, KINDS)
        )
        print(
            f"  {count:5} bodies: {(cost - bare) / count * 1e6:4.0f} µs more for each a second, "
            f"{(setup - bare_setup) / count * 1e3:.1f} ms to set up; "
            f"{steps:.0f} steps a second, and {bare_steps:.0f} without"
        )
    print("One new sample, read by a plugin")
    for kind, errors in (KINDS | OTHERS).items():
        idle, busy = (
            seconds(1, {kind: errors}, 2, plugins=[Reader(name)])[1] for name in (None, f"0.{kind}")
        )
        print(f"  {kind:15} {(busy - idle) / Reader.rate * 1e6:4.0f} µs")
