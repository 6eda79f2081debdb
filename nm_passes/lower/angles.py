"""Recognising and adding angles, without losing what a proof needs to see in them."""

import math
from collections.abc import Mapping
from fractions import Fraction

EIGHTH = math.pi / 4
PHASE_GATES = {"T": 1, "S": 2, "Z": 4, "Sdg": -2, "Tdg": -1}
"""Each named phase gate, as eighths of a turn."""

ROUNDING = 1e-15
"""Relative to the angle, so that no tiny rotation passes for none."""

_BINARY_DIGITS = 32


def eighths(angle: float) -> int | None:
    """The n for which an angle is nπ/4, but for the rounding of that expression."""
    # Beyond some turns, an angle's own rounding is no longer negligible.
    if abs(angle) > 256:
        return None
    count = round(angle / EIGHTH)
    return count if abs(angle - count * EIGHTH) <= ROUNDING * abs(angle) else None


def angle_sum(first: float, second: float, period: float) -> float:
    """Within half a period of zero. What only rounding keeps from a whole eighth becomes one."""
    total = math.remainder(_reduced(first, period) + _reduced(second, period), period)
    nearest = round(total / EIGHTH) * EIGHTH
    return nearest if abs(total - nearest) <= ROUNDING * min(abs(first), abs(second), 8) else total


def _reduced(angle: float, period: float) -> float:
    # Sine and cosine reduce a large angle by π itself, and `remainder` by its rounded value.
    if abs(angle) <= period:
        return angle
    scale = period / math.tau
    return scale * math.atan2(math.sin(angle / scale), math.cos(angle / scale))


def would_swamp(one: float, other: float) -> bool:
    """Whether two binary fractions of π are too far apart in size for one double to show both."""
    is_lopsided = min(abs(one), abs(other)) < max(abs(one), abs(other)) * 2**-_BINARY_DIGITS
    return _is_binary(one) and _is_binary(other) and (is_lopsided or not _is_binary(one + other))


def phase_terms(counts: Mapping[float, int]) -> list[float]:
    """The sum of some phases: one angle, or one more for each part that it would swamp."""
    share, rest = Fraction(), 0.0
    for angle, count in counts.items():
        if _is_binary(angle):
            share += Fraction(_shortened(angle / math.pi)) * count
        else:
            rest = angle_sum(rest, _reduced(angle, math.tau) * count, math.tau)
    share -= 2 * round(share / 2)
    if rest:
        total = angle_sum(rest, share * math.pi, math.tau)
        return [total] if total else []
    terms = []
    while leading := _shortened(float(share)):
        terms.append(leading * math.pi)
        share -= Fraction(leading)
    return terms


def _shortened(share: float) -> float:
    fraction, exponent = math.frexp(share)
    return math.ldexp(round(fraction * 2**_BINARY_DIGITS), exponent - _BINARY_DIGITS)


def _is_binary(angle: float) -> bool:
    share = angle / math.pi
    return abs(angle) <= 256 and abs(share - _shortened(share)) <= ROUNDING * abs(share)
