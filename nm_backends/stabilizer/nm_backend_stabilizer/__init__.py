"""N/M's simulator of Clifford circuits, on Stim."""
