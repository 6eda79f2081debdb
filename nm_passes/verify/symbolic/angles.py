"""Angles as integers, in units of a turn over `2 ** BITS`, so that sums of them are exact."""

import math

BITS = 512
TURN = 1 << BITS
MASK = TURN - 1
HALF, QUARTER, EIGHTH = TURN >> 1, TURN >> 2, TURN >> 3

_PI_BITS = 128
_PI = 0x3_243F6A88_85A308D3_13198A2E_03707344
_KEPT_DIGITS = 44
_FEW_DIGITS = 3
_ALL_DIGITS = 53
_COARSEST_SLACK = 1e-7
_ROUND_GRID = 2**-26
_NOISE_GRID = HALF >> 26
_OFFSET_GRID = 2**-16
_SAME_OFFSET = 1e-14
_SMALLEST_EXACT = 2.0 ** (_ALL_DIGITS + 8 - BITS)


def radians(units: int) -> float:
    """Within (-pi, pi]."""
    units &= MASK
    return (units - TURN if units > HALF else units) / HALF * math.pi


def units_of(angle: float) -> int:
    """Roughly, for a threshold."""
    return _units(angle / math.pi)


def noise_in(angle: int, slack: int) -> int:
    """How far an angle is from a round one, if that is within `slack`, and otherwise 0."""
    noise = (angle + slack) % _NOISE_GRID - slack
    return noise if noise <= slack else 0


def is_round(angle: float) -> bool:
    """Whether an angle is a short binary fraction of pi, give or take rounding."""
    share = angle / math.pi
    return abs(math.remainder(share, _ROUND_GRID)) < 2e-15 or _shortened(share)[1] <= _FEW_DIGITS


def _shortened(share: float) -> tuple[float, int]:
    """A number less any rounding in its last bits, and its count of signed binary digits."""
    scale = _KEPT_DIGITS - math.frexp(share)[1]
    digits = round(math.ldexp(share, scale))
    short = math.ldexp(digits, -scale)
    if abs(short - share) > 4 * math.ulp(share):
        return share, _ALL_DIGITS
    return short, (digits ^ 3 * digits).bit_count()


class Angles:
    """Reads the angles of one circuit. Those that differ by a round angle do so exactly."""

    def __init__(self, tolerance: float) -> None:
        self._slack = min(tolerance / 10, _COARSEST_SLACK) / math.pi
        self._grid = math.ldexp(4096, math.frexp(self._slack)[1])
        self._offsets: dict[int, float] = {}

    @property
    def slack(self) -> int:
        """The noise to expect in a sum of the angles read so far. Round ones have none."""
        return _units(self._slack / 10) if self._offsets else 0

    def snap(self, angle: float) -> tuple[int, float]:
        """An angle in units, not reduced to one turn, and how far that is from it in radians.

        The float that a short `k * pi / 2 ** j` evaluates to stands for exactly that angle.
        """
        share = angle / math.pi
        (chosen, digits), offset = _shortened(share), 0.0
        if digits > _FEW_DIGITS:
            # A transpiler's arithmetic leaves noise on round angles, but `pi / 2 ** 60` is none.
            noise = math.remainder(share, self._grid)
            if abs(noise) <= self._slack:
                chosen, digits = share - noise, 0
            elif digits == _ALL_DIGITS:
                offset = math.remainder(share, _OFFSET_GRID)
                chosen, offset = share - offset, self._shared(offset)
        units = _units(chosen) + _units(offset)
        is_exact = digits < _ALL_DIGITS and chosen * math.pi == angle
        if is_exact and abs(angle) < 16 and not 0 < abs(angle) < _SMALLEST_EXACT:
            return units, 0.0
        numerator, denominator = angle.as_integer_ratio()
        scale = denominator * HALF << _PI_BITS
        gap = abs(numerator * (HALF << _PI_BITS) - units * _PI * denominator) / scale
        return units, gap + math.ldexp(abs(angle), -_PI_BITS)

    def _shared(self, offset: float) -> float:
        key = round(abs(offset) / _SAME_OFFSET)
        near = [self._offsets[k] for k in (key, key - 1, key + 1) if k in self._offsets]
        return math.copysign(near[0] if near else self._offsets.setdefault(key, offset), offset)


def _units(share: float) -> int:
    # Four spare bits let an angle be halved exactly, as controls and rotations ask.
    numerator, denominator = share.as_integer_ratio()
    return numerator * (HALF >> 4) // denominator << 4
