"""Frozen, validated input."""
