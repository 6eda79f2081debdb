"""Writes N/M programs for Qiskit, and reads Qiskit circuits."""
