"""Writes N/M programs for Cirq, and reads Cirq circuits."""
