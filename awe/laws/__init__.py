"""The built-in force laws."""
