"""Fly the bundled missions with several seeds, and print the worst errors and the speed."""

import json
import sys

import numpy as np

import awe


def figures(name: str, seed: int) -> dict[str, float]:
    changes: dict[str, object] = {"sensors.*.seed": seed}
    if name == "submarine":
        changes["environment.sea.current"] = [0.4 * np.cos(seed), 0.4 * np.sin(seed), 0]
    else:
        changes["environment.wind.turbulence.seed"] = seed
    system = awe.load(name, changes)
    run, orders = awe.simulate(system), system.spec.plugins[0].settings
    mission, waypoints = json.loads(run.missions)[name], np.array(orders["waypoints"], float)
    path_w = run.body_pos_w.values[:, 0]
    times = [row["time"] for row in mission["log"] if row["event"].startswith("reached")]
    level = run.sel(time=slice(*times[:2]))
    found = {
        "unfinished": mission["state"] != "complete",
        "waypoint missed by, m": np.linalg.norm(path_w[:, None] - waypoints, axis=2).min(0).max(),
        "height off on the first level leg, m": abs(
            level.body_pos_w[..., 2] - waypoints[0, 2]
        ).max(),
        "CPU seconds for each second": 1 / run.real_time_factor,
    }
    if name != "quadcopter":
        speed = np.linalg.norm(level.body_vel_w.values - level.fluid_vel_w.values, axis=2)
        found["speed off on that leg, m/s"] = abs(speed - orders["speed"]).max()
    if name != "submarine":
        down = np.flatnonzero((run.ground_force.values[:, 0] > 0) & (run.time.values > times[-1]))
        aloft, mark = down[0] - 1, orders.get("runway", waypoints[-1, :2])
        found["touchdown off by, m"] = np.linalg.norm(path_w[aloft, :2] - mark)
        found["sink at touchdown, m/s"] = -run.body_vel_w[aloft, 0, 2]
    return {key: float(value) for key, value in found.items()}


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 10)
    for name in ("quadcopter", "airplane", "submarine"):
        rows = [figures(name, seed) for seed in seeds]
        print(name)
        for key in rows[0]:
            values = [row[key] for row in rows]
            print(f"  {key}: median {np.median(values):.3g}, worst {max(values):.3g}")
