"""Evaluates expressions and types, folding what is known while compiling."""
