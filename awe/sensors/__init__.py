"""Sensors: samples of the motion, their errors, and the kinds that make readings of both."""
