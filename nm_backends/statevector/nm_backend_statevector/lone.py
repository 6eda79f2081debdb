"""Adds to outcomes the wires that are in superposition but entangled with nothing."""

import math
from collections.abc import Callable

import numpy as np

from nm_core.semantics.outcomes import Outcomes

_FEW_COLUMNS = 64
_SHOTS_A_CALL = 4096
"""Drawing a bit for so many shots takes as long as the calls that split rows on one column."""
_SHOTS_A_ROW = 8
_DRAWN_AT_ONCE = 1 << 18


class LoneColumns:
    """Their bits are 0 in the outcomes that it is given."""

    def __init__(self, chances: dict[int, float]) -> None:
        """For each column, how likely a 1 is."""
        self._chances = chances

    def sample(
        self, found: Outcomes, random: np.random.Generator, admit: Callable[[int], None]
    ) -> Outcomes:
        """Rows split on each column in turn, until it is quicker to give every shot its own."""
        if not self._chances:
            return found
        rows, counts, shots = found.packed, found.weights, int(found.weights.sum())
        # There are about as many rows at least as it takes to reach 1 with the likeliest's chance.
        surprise = -sum(math.log2(max(chance, 1 - chance)) for chance in self._chances.values())
        admit(int(min(shots, len(found) * 2 ** min(surprise, 64))))
        columns = list(self._chances.items())
        for done, (column, chance) in enumerate(columns):
            few_shots = shots <= _SHOTS_A_CALL + _SHOTS_A_ROW * len(rows)
            if few_shots and len(columns) - done > _FEW_COLUMNS:
                admit(shots)
                each = Outcomes(rows.repeat(counts, axis=0), found.width, np.ones(shots, np.int64))
                return _drawn(each, dict(columns[done:]), random)
            ones = random.binomial(counts, chance)
            split = np.flatnonzero((ones > 0) & (ones < counts))
            moved = np.concatenate([ones == counts, np.ones(len(split), dtype=bool)])
            if len(split):
                admit(len(moved))
                rows = np.concatenate([rows, rows[split]])
                counts = np.concatenate([counts, ones[split]])
                counts[split] -= ones[split]
            rows[moved, column >> 3] |= 1 << (column & 7)
        return Outcomes(rows, found.width, counts)

    def likeliest(self, found: Outcomes, most: int) -> Outcomes:
        """Every column starts at its likelier value, and the least certain are flipped first."""
        if not self._chances:
            return found
        likelier = np.zeros(found.width, dtype=np.uint8)
        likelier[[column for column, chance in self._chances.items() if chance > 0.5]] = 1
        rows = found.packed | np.packbits(likelier, bitorder="little")
        found = Outcomes(rows, found.width, found.weights)
        odds = {column: min(p, 1 - p) / max(p, 1 - p) for column, p in self._chances.items()}
        for column in sorted(odds, key=odds.__getitem__, reverse=True):
            weights = found.weights * odds[column]
            chosen = weights > (found.weights[-1] if len(found) == most else 0)
            if not chosen.any():
                break
            flipped = found.packed[chosen]
            flipped[:, column >> 3] ^= 1 << (column & 7)
            more = Outcomes(flipped, found.width, weights[chosen])
            found = Outcomes.joined([found, more]).heaviest(most)
        scale = math.prod(max(chance, 1 - chance) for chance in self._chances.values())
        return Outcomes(found.packed, found.width, found.weights * scale)


def _drawn(each: Outcomes, chances: dict[int, float], random: np.random.Generator) -> Outcomes:
    limits = np.zeros(each.width)
    limits[list(chances)] = list(chances.values())
    step = _DRAWN_AT_ONCE // each.width + 1
    for start in range(0, len(each), step):
        rows = each.packed[start : start + step]
        ones = random.random((len(rows), each.width)) < limits
        rows |= np.packbits(ones, axis=1, bitorder="little")
    return each
