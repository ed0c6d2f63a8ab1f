"""Compare the V3 with its flight of 8 October 2019, before and after a fit on half the cycles.

The kite and the logs are in the folder that AWE_REFERENCE_DATA names, by default ../shared/data.
"""

import os
import sys
from pathlib import Path

import awe
from awe.cli.calibrate import print_calibration
from awe.cli.progress import progress_printer
from awe.plots.calibration import plot_calibration
from awe.plots.saving import save_figure

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("AWE_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
AS_FLOWN = {
    "environment": {"air_density": None, "wind": {"profile": "power", "height": 6}},
    "wings.1.mass": 14.2,
    "points.1": {"extra_mass": 22, "area": 0.25},
    "tethers.1.diameter_mm": 10,
    "actuators.steering.rate_limit": 0.21,
}
FIT = {
    "actuators.depower.segments.88.l0": (0.4, 1.0),
    "points.1.area": (0.25, 1.75),
    "wind_coherence": (0, 1),
}
FOUND = dict(zip(FIT, (0.6644, 0.8138, 0.3624), strict=True))
"""What this script finds. A test flies it."""
FIT_ON = 5, 19, 33, 47, 61, 75


def main():
    result = awe.calibrate(
        DATA / "kites/v3/figure_eight.yaml",
        sorted(DATA.glob("flight/20191008_*.csv")),
        columns="kitepower",
        overrides=AS_FLOWN,
        fit=FIT,
        iterations=2,
        fit_on=FIT_ON,
        wind=sys.argv[1] if sys.argv[1:] else "kite",
        progress=progress_printer(),
    )
    print_calibration(result)
    if not sys.argv[1:]:
        save_figure(plot_calibration(result), ROOT / "docs/figures/validation_flight.png")


if __name__ == "__main__":
    main()
