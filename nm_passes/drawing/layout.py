"""Puts marks in columns, and folds the columns into strips. Widths are in characters."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nm_core.diagnostics.render import printable
from nm_core.ir import Routine
from nm_passes.drawing.marks import Closing, Item, Mark, Opening, Shape, items
from nm_passes.drawing.rows import Registers, Row, rows_of, stretch_ends
from nm_passes.stack import deep_stack

_EDGE = 2
_NARROWEST_STRIP = 20
_MOST_WITH_IDLE_ROWS = 24
_TALLEST_WHOLE = 200
"""A picture with more rows leaves out the idle ones even if it is not folded."""
_STRETCHES_IN_A_MARK = 16
"""A mark on more stretches of wires counts as several, so that the limit bounds the rows too."""
_MOST_TOUCHES = 4_000_000
_MOST_CELLS = 10_000_000


class Figure(Struct, frozen=True, dict=True):
    """A mark on its rows."""

    shape: Shape
    label: str
    targets: dict[int, str]
    """Each row, with the callee's name for it or the bit that it is measured into."""
    controls: frozenset[int]
    subject: Literal["gate", "routine", "oracle"]

    @cached_property
    def rows(self) -> range:
        touched = [*self.controls, *self.targets]
        return range(min(touched), max(touched) + 1)

    @property
    def is_joined(self) -> bool:
        return bool(self.controls) or self.shape in ("box", "swap")

    @cached_property
    def ports(self) -> int:
        """The room that a box leaves on its left for the names of its rows."""
        longest = max(map(text_width, self.targets.values()))
        return longest + 1 if longest else 0

    @cached_property
    def width(self) -> int:
        """Without the wire that shows on either side."""
        if self.shape == "box":
            return self.ports + text_width(self.label) + 4
        if self.shape == "measure":
            return 3 + self.ports
        return text_width(self.label) + 2 if self.label else 1


class Column(Struct):
    figures: list[Figure] = []
    width: int = 0
    """With the wire that shows on either side."""


class Frame(Struct):
    """Around the columns from `first` to `last`, which are its edges."""

    opening: Opening
    level: int
    first: int
    last: int = 0


class Strip(Struct, frozen=True):
    """The columns that fit one width of the page, with their numbers and the frames around them."""

    rows: list[Row]
    columns: list[Column]
    numbers: range
    frames: list[Frame]
    goes_on: bool


class Diagram(Struct, frozen=True):
    title: str
    margin: int
    """The width of the rows' labels."""
    strips: list[Strip]
    omission: str
    """What to say of the end of the circuit, if it is left out."""


def text_width(text: str) -> int:
    return len(cells(text))


@lru_cache(maxsize=1024)
def cells(text: str) -> tuple[str, ...]:
    """What each cell of a terminal holds. A wide character leaves the next one empty."""
    found: list[str] = []
    for character in printable(text):
        if found and unicodedata.category(character) in ("Mn", "Me"):
            found[-1] += character
        else:
            found += [character, ""][: 1 + (unicodedata.east_asian_width(character) in "WF")]
    return tuple(found)


def lay_out(routine: Routine, depth: int, columns: int, limit: int) -> Diagram:
    drawn, cuts, is_whole = _first_items(routine, depth, limit)
    rows = rows_of(routine, cuts)
    margin = max((text_width(row.label) for row in rows), default=0)
    placed, frames = _place(drawn, rows)
    strips, area = [], 0
    for numbers in _fold(placed, frames, max(columns - margin - 4, _NARROWEST_STRIP)):
        around = [f for f in frames if f.first < numbers.stop and f.last >= numbers.start]
        shown = rows, placed[numbers.start : numbers.stop]
        if len(rows) > (_MOST_WITH_IDLE_ROWS if len(numbers) < len(placed) else _TALLEST_WHOLE):
            shown = _without_idle_rows(*shown)
        strips.append(Strip(*shown, numbers, around, numbers.stop < len(placed) or not is_whole))
        area += (len(shown[0]) + len(around)) * sum(column.width for column in shown[1])
        if area > _MOST_CELLS:
            break
    omission = f"… the rest is left out: {routine.budget.gates:,} gates in all"
    return Diagram(routine.name, margin, strips, omission * strips[-1].goes_on)


def _first_items(routine: Routine, depth: int, limit: int) -> tuple[list[Item], set[int], bool]:
    """As many as the limits allow, the wires where their stretches end, and whether that is all."""
    drawn: list[Item] = []
    cuts: set[int] = set()
    touches = 0
    with deep_stack():
        for item in items(routine, depth):
            ends = []
            if isinstance(item, Mark):
                ends, touches = stretch_ends(item), touches + len(item.targets) + len(item.controls)
            limit -= 1 + len(ends) // (2 * _STRETCHES_IN_A_MARK)
            if limit < 0 or touches > _MOST_TOUCHES:
                return drawn, cuts, False
            drawn.append(item)
            cuts.update(ends)
    return drawn, cuts, True


def _place(drawn: list[Item], rows: list[Row]) -> tuple[list[Column], list[Frame]]:
    """Each figure goes in the first column that its rows are free in."""
    names_bits = any(isinstance(item, Opening) and item.kind == "if" for item in drawn)
    firsts = [row.first for row in rows]
    columns: list[Column] = []
    frames: list[Frame] = []
    opened: list[Frame] = []
    free = [0] * len(rows)
    for item in drawn:
        if isinstance(item, Mark):
            figure = _figure(item, rows, firsts, names_bits)
            taken: Iterable[int] = figure.rows if figure.is_joined else figure.targets
            number = max(map(free.__getitem__, taken))
            if number == len(columns):
                columns.append(Column())
            columns[number].figures.append(figure)
            columns[number].width = max(columns[number].width, figure.width + 2)
            for row in taken:
                free[row] = number + 1
            continue
        if isinstance(item, Closing):
            _close(opened.pop(), columns)
        else:
            opened.append(Frame(item, len(opened), len(columns)))
            frames.append(opened[-1])
            columns.append(Column(width=_EDGE))
        free = [len(columns)] * len(rows)
    for frame in opened:
        frame.last = len(columns)
    return columns, frames


def _close(frame: Frame, columns: list[Column]) -> None:
    inside = sum(column.width for column in columns[frame.first :])
    lacking = max(text_width(frame.opening.label) + 4 - inside, 0)
    columns[frame.first].width += lacking // 2
    frame.last = len(columns)
    columns.append(Column(width=_EDGE + lacking - lacking // 2))


def _figure(mark: Mark, rows: list[Row], firsts: list[int], names_bits: bool) -> Figure:
    ports = Registers(mark.callee) if mark.callee and mark.callee.registers else None
    targets: dict[int, str] = {}
    for place, wire in enumerate(mark.targets):
        if (row := bisect_right(firsts, wire) - 1) not in targets:
            size, targets[row] = rows[row].size, ""
            if ports and len(mark.targets) > 1:
                targets[row] = ports.label(place, size)
            elif mark.bits and names_bits:
                bit = mark.bits[place]
                targets[row] = f"m{bit}" + f"..{bit + size - 1}" * (size > 1)
    controls = frozenset(bisect_right(firsts, wire) - 1 for wire in mark.controls)
    if mark.callee is None:
        return Figure(mark.shape, mark.label, targets, controls, "gate")
    return Figure(
        "box", mark.label, targets, controls, "oracle" if mark.callee.contract else "routine"
    )


def _fold(columns: list[Column], frames: list[Frame], room: int) -> Iterator[range]:
    """Breaks before a frame rather than inside it, where it fits a strip of its own."""
    whole = {f.first: sum(c.width for c in columns[f.first : f.last + 1]) for f in frames}
    first = used = 0
    for number, column in enumerate(columns):
        needed = whole[number] if whole.get(number, room + 1) <= room else column.width
        if used and used + needed > room:
            yield range(first, number)
            first, used = number, 0
        used += column.width
    yield range(first, len(columns))


def _without_idle_rows(rows: list[Row], columns: list[Column]) -> tuple[list[Row], list[Column]]:
    figures = (figure for column in columns for figure in column.figures)
    busy = sorted({row for figure in figures for row in (*figure.targets, *figure.controls)})
    new = {row: number for number, row in enumerate(busy)}

    def moved(figure: Figure) -> Figure:
        targets = {new[row]: note for row, note in figure.targets.items()}
        return replace(figure, targets=targets, controls=frozenset(new[c] for c in figure.controls))

    return [rows[row] for row in busy], [Column([*map(moved, c.figures)], c.width) for c in columns]
