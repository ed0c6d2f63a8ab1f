"""Fly vtol_kite's whole mission in many winds, for the figures of docs/vtol-kite.md.

python scripts/benchmark_vtol.py [PICTURE]
"""

import json
import math
import sys

import matplotlib.pyplot as plt
import numpy as np
import xarray as xr

import awe

STEADY = (0, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 22)
TURBULENT, SEEDS, INTENSITY = (4, 8, 12, 14, 16), range(1, 6), 0.15
SETTLING_TIME = 15


def fly(**wind: object) -> xr.Dataset:
    changes = {f"environment.wind.{key}": value for key, value in wind.items()}
    return awe.simulate(awe.load("vtol_kite", changes), 300)


def whole_loops(run: xr.Dataset) -> xr.Dataset:
    began = {row["event"].split(",")[0]: row["time"] for row in mission(run)["log"]}
    steady = run.sel(time=slice(began["generate"] + SETTLING_TIME, began["slow_down"]))
    elevation = steady.elevation.values[:, 0]
    crossings = np.flatnonzero(np.diff(np.sign(elevation - elevation.mean())) > 0)
    return steady.isel(time=slice(crossings[0], crossings[-1]))


def mission(run: xr.Dataset) -> dict:
    return json.loads(run.missions)["kite"]


def loyd_power(loops: xr.Dataset) -> float:
    """Drag mode, with the wind along the loops' axis and the coefficients that were flown."""
    alpha, area = float(loops.alpha.mean()), 3.405
    wing = awe.polar("vtol_kite", alpha=alpha)
    lift, drag = wing.CL.item(), wing.CD.item() + (0.6 * 0.08 + 0.006 * 120 / 4) / area
    wind = float(loops.wind_speed.mean()) * math.cos(math.radians(30))
    return 2 / 27 * 1.218 * area * wind**3 * lift**3 / drag**2


def describe(run: xr.Dataset) -> str:
    if mission(run)["state"] != "complete" or "generate" not in run.missions:
        return run.message or run.missions
    loops, net = whole_loops(run), -float(run.craft_power.integrate("time").item())
    power = -float(loops.craft_power.mean())
    return (
        f"loops {power / 1e3:5.1f} kW (Loyd {loyd_power(loops) / 1e3:4.1f}), "
        f"net {net / 3.6e6:6.3f} kWh, peak {float(run.tether_force.max()) / 1e3:.1f} kN "
        f"and {-float(run.craft_power.min()) / 1e3:.0f} kW, "
        f"lowest {float(loops.body_pos_w.sel(xyz='z').min()):.0f} m, "
        f"stands {math.degrees(math.acos(-run.R_b_to_w.values[-1, 0, 2, 0])):.1f}° off upright, "
        f"{run.real_time_factor:.0f} times real time"
    )


def draw(run: xr.Dataset, file: str) -> None:
    layout = [["side", "power"], ["front", "force"]]
    figure, axes = plt.subplot_mosaic(layout, figsize=(10, 5), layout="constrained")
    x, y, z = run.body_pos_w.values[:, 0].T
    for name, across, label in (("side", x, "downwind [m]"), ("front", y, "across the wind [m]")):
        axes[name].plot(across, z, linewidth=0.7)
        axes[name].set(xlabel=label, ylabel="height [m]", ylim=(0, None), aspect="equal")
    axes["power"].plot(run.time, -run.craft_power / 1e3, linewidth=0.7)
    axes["power"].set(ylabel="generated [kW]")
    axes["force"].plot(run.time, run.tether_force / 1e3, linewidth=0.7)
    axes["force"].set(xlabel="time [s]", ylabel="tether force [kN]")
    for panel in axes.values():
        panel.grid(alpha=0.3)
    figure.savefig(file, dpi=90)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        draw(fly(), sys.argv[1])
        sys.exit()
    for speed in STEADY:
        print(f"{speed:2} m/s: {describe(fly(speed=speed))}", flush=True)
    for direction in (300, 330, 0):
        print(f"from {direction}°: {describe(fly(**{'from': direction}))}", flush=True)
    for speed in TURBULENT:
        for seed in SEEDS:
            run = fly(speed=speed, turbulence={"intensity": INTENSITY, "seed": seed})
            print(f"{speed:2} m/s, seed {seed}: {describe(run)}", flush=True)
