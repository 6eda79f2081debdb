"""Deriving a sidecar from a compiled program."""
