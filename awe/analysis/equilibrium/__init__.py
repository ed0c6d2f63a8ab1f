"""How a trim is found: the steady motion, its first guess and Newton's method."""
