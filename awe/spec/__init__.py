"""Frozen, validated input: one class for each kind of row in our files."""
