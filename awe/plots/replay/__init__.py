"""A system in motion, for the player of a report and for a GIF."""
