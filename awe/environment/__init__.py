"""Planet, air, wind and water."""
