"""One-qubit matrices as plain tuples, which need no NumPy."""

from collections.abc import Iterable

from nm_core.ir import Gate

Square = tuple[complex, complex, complex, complex]
"""A one-qubit matrix, row by row."""

IDENTITY: Square = 1, 0, 0, 1
ROUNDING = 2**-51
"""What one product may lose."""
LONGEST_RUN = 1000


def times(left: Square, right: Square) -> Square:
    a, b, c, d = left
    e, f, g, h = right
    return a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h


def square_of(run: Iterable[Gate], matrix: Square = IDENTITY) -> Square:
    """A matrix, and then some gates on one qubit."""
    for gate in run:
        (a, b), (c, d) = gate.matrix
        matrix = times((a, b, c, d), matrix)
    return matrix
