"""The vortex step method."""
