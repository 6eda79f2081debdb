"""The tools around the compiler. Each is a thin layer over its public functions."""
