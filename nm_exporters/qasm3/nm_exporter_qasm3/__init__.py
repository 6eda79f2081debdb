"""Writes N/M programs as OpenQASM 3."""
