"""Keeps track of values while XORs are formed in place, on qubits that hold something else."""

import heapq
from collections import defaultdict
from typing import NamedTuple

ONE = -1
"""Stands for the constant 1 among a value's wires."""
_CANDIDATES = 8


class Value:
    """The XOR of what some wires hold at present."""

    __slots__ = ("wires",)

    def __init__(self) -> None:
        self.wires: set[int] = set()


class Fold(NamedTuple):
    """XORs some wires onto another. It is its own inverse."""

    target: int
    sources: frozenset[int]


class Wires:
    def __init__(self) -> None:
        self._readers: defaultdict[int, set[Value]] = defaultdict(set)

    def value(self, wires: set[int]) -> Value:
        value = Value()
        self.add(value, wires)
        return value

    def add(self, value: Value, wires: set[int] | frozenset[int]) -> None:
        value.wires ^= wires
        for wire in wires:
            self._readers[wire] ^= {value}

    def forget(self, value: Value) -> None:
        for wire in value.wires:
            self._readers[wire].remove(value)

    def apply(self, fold: Fold) -> None:
        for value in list(self._readers[fold.target]):
            self.add(value, fold.sources)

    def gather(self, value: Value, spared: int = ONE) -> tuple[Fold, int]:
        """Brings a value onto one wire, and says by how much that lengthens all the values."""

        def growth(target: int) -> int:
            sources = value.wires - {target, ONE}
            readers = self._readers[target] - {value}
            return sum(len(sources) - 2 * len(sources & other.wires) for other in readers)

        candidates = heapq.nsmallest(
            _CANDIDATES, value.wires - {spared, ONE}, key=lambda w: (len(self._readers[w]), -w)
        )
        target = min(candidates, key=growth)
        fold, grown = Fold(target, frozenset(value.wires - {target})), growth(target)
        self.apply(fold)
        return fold, grown
