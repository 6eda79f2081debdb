"""All that is known of each base gate. The matrices are Qiskit's, global phase included."""

import cmath
import math
from collections.abc import Callable, Mapping
from types import MappingProxyType

from msgspec import Struct

Matrix = tuple[tuple[complex, ...], ...]
Angles = tuple[float, ...]

# A few units in the last place of a small multiple of pi: the rounding of `3 * PI / 2`, no more.
_ANGLE_ROUNDING = 4e-15
_ROOT_HALF = math.sqrt(0.5)


class BaseGate(Struct, frozen=True):
    """One row of the gate table. Every two-qubit gate in it is symmetric in its targets."""

    name: str
    targets: int
    angles: int
    matrix: Callable[..., Matrix]
    inverse: str
    diagonal: bool = False
    monomial: bool = False
    """Whether it takes each basis state to one basis state, whatever its angles."""
    clifford: tuple[float, ...] = ()
    """Entry k is there if the gate can be Clifford under k controls: its angles' step."""

    def inverse_angles(self, angles: Angles) -> Angles:
        if self.name == "U":
            theta, phi, lam = angles
            return -theta, -lam, -phi
        return tuple(-angle for angle in angles)

    def is_clifford(self, angles: Angles, controls: int = 0) -> bool:
        if controls >= len(self.clifford):
            return False
        step = self.clifford[controls]
        return not step or all(_is_multiple(angle, step) for angle in angles)


def _is_multiple(angle: float, step: float) -> bool:
    # Beyond a few turns, the rounding of `step` itself would pass for agreement.
    return abs(angle) < 64 and abs(math.remainder(angle, step)) <= _ANGLE_ROUNDING


def _phase(angle: float) -> complex:
    return cmath.exp(1j * angle)


def _half(angle: float) -> tuple[float, float]:
    return math.cos(angle / 2), math.sin(angle / 2)


def _diagonal(*entries: complex) -> Matrix:
    size = len(entries)
    return tuple(tuple(entries[i] if i == j else 0 for j in range(size)) for i in range(size))


def _rx(theta: float) -> Matrix:
    c, s = _half(theta)
    return (c, -1j * s), (-1j * s, c)


def _ry(theta: float) -> Matrix:
    c, s = _half(theta)
    return (c, -s), (s, c)


def _rz(theta: float) -> Matrix:
    return _diagonal(_phase(-theta / 2), _phase(theta / 2))


def _u(theta: float, phi: float, lam: float) -> Matrix:
    c, s = _half(theta)
    return (c, -_phase(lam) * s), (_phase(phi) * s, _phase(phi) * _phase(lam) * c)


def _swap(factor: complex) -> Matrix:
    return (1, 0, 0, 0), (0, 0, factor, 0), (0, factor, 0, 0), (0, 0, 0, 1)


def _exchange(theta: float, outer_sign: int) -> Matrix:
    c, s = _half(theta)
    inner, outer = -1j * s, -1j * s * outer_sign
    return (c, 0, 0, outer), (0, c, inner, 0), (0, inner, c, 0), (outer, 0, 0, c)


def _rzz(theta: float) -> Matrix:
    even, odd = _phase(-theta / 2), _phase(theta / 2)
    return _diagonal(even, odd, odd, even)


def _fixed(name: str, matrix: Matrix, inverse: str = "", clifford_levels: int = 1) -> BaseGate:
    return BaseGate(
        name,
        targets=len(matrix).bit_length() - 1,
        angles=0,
        matrix=lambda: matrix,
        inverse=inverse or name,
        diagonal=all(row[i] for i, row in enumerate(matrix)) and _is_monomial(matrix),
        monomial=_is_monomial(matrix),
        clifford=(0.0,) * clifford_levels,
    )


def _is_monomial(matrix: Matrix) -> bool:
    return all(sum(map(bool, row)) == 1 for row in matrix)


def _rotation(
    name: str,
    targets: int,
    matrix: Callable[..., Matrix],
    clifford: tuple[float, ...] = (math.pi / 2, math.pi),
    diagonal: bool = False,
) -> BaseGate:
    return BaseGate(name, targets, 1, matrix, name, diagonal, diagonal, clifford)


_PLUS, _MINUS = 0.5 + 0.5j, 0.5 - 0.5j

_TABLE = (
    _fixed("I", _diagonal(1, 1), clifford_levels=2),
    _fixed("X", ((0, 1), (1, 0)), clifford_levels=2),
    _fixed("Y", ((0, -1j), (1j, 0)), clifford_levels=2),
    _fixed("Z", _diagonal(1, -1), clifford_levels=2),
    _fixed("H", ((_ROOT_HALF, _ROOT_HALF), (_ROOT_HALF, -_ROOT_HALF))),
    _fixed("S", _diagonal(1, 1j), "Sdg"),
    _fixed("Sdg", _diagonal(1, -1j), "S"),
    _fixed("T", _diagonal(1, complex(_ROOT_HALF, _ROOT_HALF)), "Tdg", clifford_levels=0),
    _fixed("Tdg", _diagonal(1, complex(_ROOT_HALF, -_ROOT_HALF)), "T", clifford_levels=0),
    _fixed("SX", ((_PLUS, _MINUS), (_MINUS, _PLUS)), "SXdg"),
    _fixed("SXdg", ((_MINUS, _PLUS), (_PLUS, _MINUS)), "SX"),
    _fixed("SWAP", _swap(1)),
    _fixed("iSWAP", _swap(1j), "iSWAPdg"),
    _fixed("iSWAPdg", _swap(-1j), "iSWAP"),
    _rotation("Rx", 1, _rx),
    _rotation("Ry", 1, _ry),
    _rotation("Rz", 1, _rz, diagonal=True),
    _rotation("P", 1, lambda angle: _diagonal(1, _phase(angle)), diagonal=True),
    _rotation("RXX", 2, lambda theta: _exchange(theta, 1)),
    _rotation("RYY", 2, lambda theta: _exchange(theta, -1)),
    _rotation("RZZ", 2, _rzz, diagonal=True),
    _rotation("GPhase", 0, lambda angle: ((_phase(angle),),), (0.0, math.pi / 2, math.pi), True),
    BaseGate("U", 1, 3, _u, "U", clifford=(math.pi / 2,)),
)

GATES: Mapping[str, BaseGate] = MappingProxyType({gate.name: gate for gate in _TABLE})

SPELLINGS: Mapping[str, tuple[str, int]] = MappingProxyType(
    {name: (name, 0) for name in GATES if name != "iSWAPdg"}
    | {f"C{name}": (name, 1) for name in ("Y", "Z", "H", "P", "Ry", "Rz", "SWAP")}
    | {"CNOT": ("X", 1), "CCNOT": ("X", 2)}
)
"""Each gate name of N/M, with its base gate and its number of controls."""


def spelling(name: str, controls: int) -> str:
    """What to call a base gate under some controls in a message."""
    for spelled, meaning in SPELLINGS.items():
        if meaning == (name, controls):
            return spelled
    return f"ctrl({controls}) @ {name}" if controls else name
