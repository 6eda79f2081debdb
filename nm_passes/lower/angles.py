"""Angles that are whole eighths of a turn."""

import math

EIGHTH = math.pi / 4
PHASE_GATES = {"T": 1, "S": 2, "Z": 4, "Sdg": -2, "Tdg": -1}
"""Each named phase gate, as eighths of a turn."""

ROUNDING = 1e-15
"""Relative to the angle, so that no tiny rotation passes for none."""


def eighths(angle: float) -> int | None:
    """The n for which an angle is nπ/4, but for the rounding of that expression."""
    # Beyond some turns, an angle's own rounding is no longer negligible.
    if abs(angle) > 256:
        return None
    count = round(angle / EIGHTH)
    return count if abs(angle - count * EIGHTH) <= ROUNDING * abs(angle) else None
