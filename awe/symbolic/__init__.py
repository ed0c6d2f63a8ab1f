"""Force laws in SymPy, their kernels and the kernel cache."""
