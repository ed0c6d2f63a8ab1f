"""Figures of systems and results."""
