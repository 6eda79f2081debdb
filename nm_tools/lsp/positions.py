"""Between the compiler's offsets, in code points, and the protocol's positions."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from nm_core import Source


class Positions:
    """For one text as the client has it, with any byte order mark and line ends."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._codec = codec
        self._lines = Source(text).text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines[:-1])]
        self._mark = codec.client_num_units("\ufeff") if text.startswith("\ufeff") else 0
        self._columns: dict[int, Sequence[int]] = {}

    def units(self, text: str) -> int:
        return len(text) if text.isascii() else int(self._codec.client_num_units(text))

    def _characters(self, line: int) -> Sequence[int]:
        """The protocol's character for each column of a line, and for its end."""
        if line not in self._columns:
            text, first = self._lines[line], 0 if line else self._mark
            self._columns[line] = (
                range(first, first + len(text) + 1)
                if text.isascii()
                else list(accumulate(map(self.units, text), initial=first))
            )
        return self._columns[line]

    def at(self, line: int, column: int) -> tuple[int, int]:
        """The line and character for a line and column counted from 0."""
        line = min(line, len(self._lines) - 1)
        characters = self._characters(line)
        return line, characters[min(column, len(characters) - 1)]

    def of_offset(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return self.at(line, offset - self._starts[line])

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(*(types.Position(*self.of_offset(offset)) for offset in (start, end)))

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self._lines):
            return self._starts[-1] + len(self._lines[-1])
        column = bisect_right(self._characters(position.line), position.character) - 1
        return self._starts[position.line] + max(column, 0)
