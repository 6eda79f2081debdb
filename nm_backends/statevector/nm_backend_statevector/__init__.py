"""N/M's dense simulator, on numba."""
