"""Flight controllers."""
