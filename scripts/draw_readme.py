"""Draw the pictures of flights in the README and the tutorial."""

from pathlib import Path

import awe
from awe.plots.run import plot_run

flight = awe.simulate(awe.load("soft_kite"), 60)
plot_run(flight).savefig(Path(__file__).parents[1] / "docs/figures/flight.png", dpi=75)
cycles = awe.simulate(awe.load("pumping_cycle"), cycles=3)
plot_run(cycles).savefig(Path(__file__).parents[1] / "docs/figures/pumping.png", dpi=75)
