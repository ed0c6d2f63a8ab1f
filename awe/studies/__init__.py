"""Work that takes many simulations: power curves and calibration."""
