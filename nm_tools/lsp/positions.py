"""Between the compiler's offsets, in code points, and the protocol's positions."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from nm_core import Source


class Positions:
    """For one text as the client has it, with any byte order mark and line ends."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._codec = codec
        self._lines = Source(text).text.split("\n")
        self._mark = codec.client_num_units("\ufeff") if text.startswith("\ufeff") else 0

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines[:-1])]

    def units(self, text: str) -> int:
        return len(text) if text.isascii() else int(self._codec.client_num_units(text))

    def at(self, line: int, column: int) -> tuple[int, int]:
        """The line and character for a line and column counted from 0."""
        line = min(line, len(self._lines) - 1)
        text = self._lines[line]
        character = min(column, len(text)) if text.isascii() else self.units(text[:column])
        return line, character + (0 if line else self._mark)

    def of_offset(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return self.at(line, offset - self._starts[line])

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(*(types.Position(*self.of_offset(offset)) for offset in (start, end)))

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self._lines):
            return self._starts[-1] + len(self._lines[-1])
        text = self._lines[position.line]
        wanted = position.character - (0 if position.line else self._mark)
        ends = list(accumulate(map(self.units, text)))
        return self._starts[position.line] + bisect_right(ends, wanted)
