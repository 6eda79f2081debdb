"""From OpenQASM text to statements, one at a time."""
