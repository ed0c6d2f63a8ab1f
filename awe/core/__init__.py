"""Errors, rotations, units and files."""
