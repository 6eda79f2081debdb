"""Decides which wires need an axis, and turns the gates on the others into tables."""
