"""One-qubit unitaries as plain tuples (a, b, c, d), row by row. NumPy is slower at this size."""

import cmath
import math

Matrix = tuple[complex, complex, complex, complex]

ROUNDING = 1e-13
"""Entries and differences below this are taken for the rounding of an exact zero."""

_ROOT_HALF = math.sqrt(0.5)

IDENTITY: Matrix = (1, 0, 0, 1)
X: Matrix = (0, 1, 1, 0)
Z: Matrix = (1, 0, 0, -1)
H: Matrix = (_ROOT_HALF, _ROOT_HALF, _ROOT_HALF, -_ROOT_HALF)


def product(later: Matrix, earlier: Matrix) -> Matrix:
    a, b, c, d = later
    e, f, g, h = earlier
    return a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h


def adjoint(m: Matrix) -> Matrix:
    return m[0].conjugate(), m[2].conjugate(), m[1].conjugate(), m[3].conjugate()


def phase_gate(factor: complex) -> Matrix:
    return 1, 0, 0, factor


def is_diagonal(m: Matrix) -> bool:
    return abs(m[1]) < ROUNDING


def is_sharp(m: Matrix) -> bool:
    """Whether it takes basis states to basis states."""
    return abs(m[1]) < ROUNDING or abs(m[0]) < ROUNDING


def sharpened(m: Matrix) -> Matrix:
    """Without its rounding if it takes basis states to basis states, so that none builds up."""
    a, b, c, d = m
    if abs(b) < ROUNDING:
        return a / abs(a), 0, 0, d / abs(d)
    return (0, b / abs(b), c / abs(c), 0) if abs(a) < ROUNDING else m


def unitarised(m: Matrix) -> Matrix:
    """The unitary that a product has drifted from. Conjugating by it would triple the drift."""
    a, b, c, d = m
    norm, determinant = math.hypot(abs(a), abs(c)), a * d - b * c
    a, c, phase = a / norm, c / norm, determinant / abs(determinant)
    return a, -c.conjugate() * phase, c, a.conjugate() * phase


def power(m: Matrix, exponent: int) -> Matrix:
    result = IDENTITY
    for digit in f"{exponent:b}":
        result = product(result, result)
        result = sharpened(unitarised(product(m, result) if digit == "1" else result))
    return result


def is_one(number: complex) -> bool:
    return abs(number - 1) < ROUNDING


def with_first_column(zero: complex, one: complex) -> Matrix:
    return zero, -one.conjugate(), one, zero.conjugate()


def diagonalised(m: Matrix) -> tuple[Matrix, complex, complex]:
    """A basis V and eigenvalues, such that m = V diag(first, second) V†."""
    if m == X:
        return H, 1, -1
    a, b, c, d = m
    root = cmath.sqrt(a * d - b * c)
    # m / root is cos - i sin (n . sigma). Its axis n is found without cancellation.
    z, off = ((d - a) / root).imag / 2, 1j * c / root
    sine = math.copysign(math.hypot(z, abs(off)), z)
    norm = math.hypot(z + sine, abs(off))
    cosine = ((a + d) / root).real / 2
    basis = with_first_column((z + sine) / norm, off / norm)
    return basis, root * complex(cosine, -sine), root * complex(cosine, sine)
