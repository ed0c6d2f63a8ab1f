"""The built-in plugins, which fly and sail craft."""
