"""A diagram in box-drawing characters. Each row has a line, and so has each gap between rows."""

from itertools import accumulate

from nm_core.diagnostics.wording import clipped
from nm_passes.drawing.layout import Diagram, Figure, Frame, Strip, cells, text_width

_SYMBOLS = {"not": "⊕", "dot": "●", "swap": "╳", "barrier": "░"}  # noqa: RUF001
_CROSSINGS = {"─": "┼", "═": "╪"}
# Where one box ends on the line that the next begins on.
_SHARED_CORNERS = {"└┌": "├", "┌└": "├", "┘┐": "┤", "┐┘": "┤"}


def circuit_text(diagram: Diagram) -> str:
    parts = [_Sheet(diagram, strip).text() for strip in diagram.strips]
    return "\n\n".join(filter(None, [*parts, diagram.omission])) + "\n"


class _Sheet:
    def __init__(self, diagram: Diagram, strip: Strip) -> None:
        self._diagram, self._strip = diagram, strip
        self._lanes = max((frame.level + 1 for frame in strip.frames), default=0)
        widths = [column.width for column in strip.columns]
        self._left = diagram.margin + 2
        self._edges = list(accumulate(widths, initial=self._left))
        self._right = self._edges[-1] + 1
        height = 2 * (len(strip.rows) + self._lanes) + 1
        self._grid = [[" "] * (self._right + 1) for _ in range(height)]

    def text(self) -> str:
        diagram, strip = self._diagram, self._strip
        before = "«" if strip.numbers.start else ""
        after = "»" if strip.goes_on else ""
        for number, row in enumerate(strip.rows):
            wire = ("═" if row.size > 1 else "─") * (self._right - self._left + 1 - len(before))
            indent = " " * (diagram.margin - text_width(row.label))
            self._grid[self._line(number)] = [
                *indent,
                *cells(row.label),
                *f" {before}{wire}{after or ' '}",
            ]
        for frame in strip.frames:
            self._frame(frame)
        for left, column in zip(self._edges, strip.columns, strict=False):
            for figure in column.figures:
                self._figure(figure, left + 1, column.width - 2)
        return "\n".join("".join(line).rstrip() for line in self._grid).strip("\n")

    def _line(self, row: int) -> int:
        return self._lanes + 2 * row + 1

    def _put(self, x: int, y: int, text: str) -> None:
        for at, cell in enumerate(cells(text), x):
            self._grid[y][at] = _SHARED_CORNERS.get(self._grid[y][at] + cell, cell)

    def _frame(self, frame: Frame) -> None:
        numbers = self._strip.numbers
        opens, closes = frame.first in numbers, frame.last in numbers
        left = self._edges[frame.first - numbers.start] if opens else self._left
        right = self._edges[frame.last + 1 - numbers.start] - 1 if closes else self._right - 1
        top, bottom = frame.level, len(self._grid) - 1 - frame.level
        for y in top, bottom:
            self._put(left, y, "╌" * (right - left + 1))
        for x, corners in [(left, "╭╰")] * opens + [(right, "╮╯")] * closes:
            for y in range(top, bottom + 1):
                self._grid[y][x] = {top: corners[0], bottom: corners[1]}.get(y, "┆")
        label = frame.opening.label if opens else f"… {frame.opening.label}"
        while label and text_width(label) > right - left - 3:
            label = clipped(label, len(label) - 1) if len(label) > 2 else ""
        self._put(left + 1, top, label and f" {label} ")

    def _figure(self, figure: Figure, left: int, width: int) -> None:
        middle = left + (width - 1) // 2
        if figure.is_joined:
            for line in self._grid[self._line(figure.rows[0]) : self._line(figure.rows[-1]) + 1]:
                line[middle] = _CROSSINGS.get(line[middle], "│")
        for row in figure.controls:
            self._put(middle, self._line(row), "●")
        if figure.shape == "box":
            self._box(figure, left, width)
            return
        for row, note in figure.targets.items():
            label = "M" + f" {note}" * bool(note) if figure.shape == "measure" else figure.label
            text = _SYMBOLS.get(figure.shape) or f"[{label}]"
            self._put(middle - (text_width(text) - 1) // 2, self._line(row), text)

    def _box(self, figure: Figure, left: int, width: int) -> None:
        first, last = min(figure.targets), max(figure.targets)
        top, bottom, inside = self._line(first) - 1, self._line(last) + 1, width - 2
        for y, corners in (top, "┌┴┐"), (bottom, "└┬┘"):
            is_met = any(row < first if y == top else row > last for row in figure.controls)
            self._put(left, y, corners[0] + "─" * inside + corners[2])
            if is_met:
                self._put(left + (width - 1) // 2, y, corners[1])
        for y in range(top + 1, bottom):
            self._put(left, y, "│" + " " * inside + "│")
        for row in range(first, last + 1):
            if row in figure.targets or row in figure.controls:
                sides = "╡╞" if self._strip.rows[row].size > 1 else "┤├"
                self._put(left, self._line(row), sides[0] + figure.targets.get(row, "●"))
                self._put(left + width - 1, self._line(row), sides[1])
        spare = inside - figure.ports - text_width(figure.label)
        self._put(left + 1 + figure.ports + spare // 2, (top + bottom) // 2, figure.label)
