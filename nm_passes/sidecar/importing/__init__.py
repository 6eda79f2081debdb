"""Printing a listing as N/M source: the way back from OpenQASM."""
