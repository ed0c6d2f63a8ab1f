"""The commands that run many cases."""

from awe.cli.calibrate import calibrate
from awe.cli.power_curve import power_curve

STUDIES: list = [power_curve, calibrate]
