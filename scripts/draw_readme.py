"""Draw the picture in the README."""

from pathlib import Path

import awe
from awe.plots.run import plot_run

flight = awe.simulate(awe.load("soft_kite"), 60)
plot_run(flight).savefig(Path(__file__).parents[1] / "docs/figures/flight.png", dpi=75)
