"""The gates and functions that the language provides."""
