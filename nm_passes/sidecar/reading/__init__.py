"""Reading a sidecar, and checking it against itself and its OpenQASM."""
