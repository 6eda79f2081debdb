"""Hooks, the descriptors that they return, and the registry that finds them."""
