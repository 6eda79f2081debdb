"""Linear algebra over GF(2) on bit strings, where character i is coordinate i."""

from collections.abc import Iterable


def to_int(bits: str) -> int:
    return int(bits[::-1] or "0", 2)


def to_bits(value: int, width: int) -> str:
    return format(value, f"0{width}b")[::-1] if width else ""


class RowSpace:
    """The span of some rows, kept in echelon form with each row's lowest bit as its pivot."""

    def __init__(self, rows: Iterable[int] = ()) -> None:
        self._rows: dict[int, int] = {}
        for row in rows:
            self.add(row)

    @property
    def rank(self) -> int:
        return len(self._rows)

    def add(self, row: int) -> None:
        while row:
            pivot = (row & -row).bit_length() - 1
            if pivot not in self._rows:
                self._rows[pivot] = row
                return
            row ^= self._rows[pivot]

    def nullspace(self, width: int) -> list[int]:
        """A basis of the vectors orthogonal to every row: one for each free coordinate."""
        descending = sorted(self._rows.items(), reverse=True)
        basis = []
        for free in range(width):
            if free not in self._rows:
                vector = 1 << free
                for pivot, row in descending:
                    vector |= ((row & vector).bit_count() & 1) << pivot
                basis.append(vector)
        return basis
