"""The `awe` command."""
