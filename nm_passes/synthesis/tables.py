"""Reads a truth table: the values of a function, or rows of input and output bits."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from nm_core import Source, Span
from nm_core.diagnostics import error

MOST_INPUTS = 12
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)|//")
"""A spreadsheet's `#REF!` or `#N/A` is a bad cell, not a comment."""
_POINT = re.compile(r"(?<=[0-9])\.0+(?![\w.])")
_CELL = re.compile(r"""[^\s,;|:"'\[\]]+""")
_BAR = re.compile(r"->|=>|→|[|:]")
_RULE = re.compile(r"[-=+]+|```\w*")
_NUMBER = re.compile(r"[0-9]+")
_TRUTH = re.compile(r"\b(?:(?i:true|false)|[TF])\b")
_NAME = re.compile(r"([^\W\d]+)\[?([0-9]{0,4})")


class Table(NamedTuple):
    values: Sequence[int]
    """Entry x is f(x)."""
    outputs: int

    @property
    def inputs(self) -> int:
        return len(self.values).bit_length() - 1

    def columns(self) -> list[int]:
        """By output: the integer whose bit x is that output's value at x."""
        return [
            sum((value >> place & 1) << x for x, value in enumerate(self.values))
            for place in range(self.outputs)
        ]

    def expression(self) -> str:
        """The rows, listed by value."""
        rows = defaultdict(list)
        for x, value in enumerate(self.values):
            rows[value].append(x)
        if rows.keys() == {0, 1} and len(rows[0]) < len(rows[1]):
            return " && ".join(f"x != {x}" for x in rows[0])
        if len(rows) == 1:
            return str(self.values[0])
        tests = {v: " || ".join(f"x == {x}" for x in rows[v]) for v in sorted(rows) if v}
        if tests.keys() == {1}:
            return tests[1]
        return " | ".join(f"{value} * ({test})" for value, test in tests.items())


def table_of(
    values: Sequence[int], inputs: int | None, outputs: int | None, span: Span | None = None
) -> Table:
    count = len(values)
    if count > 1 << MOST_INPUTS:
        raise error("synth.table-too-large", span, limit=MOST_INPUTS)
    if count < 2 or count & (count - 1):
        raise error("synth.table-length", span, count=count)
    table = Table(
        [int(value) for value in values], outputs or max(int(max(values)), 1).bit_length()
    )
    if inputs not in (None, table.inputs):
        raise error("synth.inputs-differ", span, given=inputs, found=table.inputs)
    for value in table.values:
        if value < 0 or value >> table.outputs:
            raise error("synth.value-too-wide", span, value=value, outputs=table.outputs)
    return table


class _Row(NamedTuple):
    sides: list[list[str]]
    """The cells, in groups between bars or arrows."""
    span: Span

    @property
    def cells(self) -> list[str]:
        return [cell for side in self.sides for cell in side]

    @property
    def is_title(self) -> bool:
        bits = sum(cell in ("0", "1") for cell in self.cells)
        return not self.cells[0][0].isdigit() and 2 * bits <= len(self.cells)

    @property
    def is_data(self) -> bool:
        return all(map(_NUMBER.fullmatch, self.cells))


def read_table(source: Source, inputs: int | None, outputs: int | None) -> Table:
    rows = _rows(source)
    start = next((i for i, row in enumerate(rows) if not row.is_title), len(rows))
    heading, rows = rows[start - 1] if start else None, rows[start:]
    if not rows:
        raise error("synth.table-length", Span(source, 0, 0), count=0)
    for row in rows:
        if not row.is_data:
            raise error("synth.not-a-row", row.span)
    if len(rows) == 1 or all(len(row.cells) == 1 for row in rows):
        return table_of(_values(rows), inputs, outputs, rows[0].span)
    return _from_rows(rows, heading, inputs, outputs)


def _rows(source: Source) -> list[_Row]:
    rows = []
    for line in re.finditer(r".+", source.text):
        text = _POINT.sub("", _COMMENT.split(line[0])[0])
        sides = [_CELL.findall(side) for side in _BAR.split(_in_digits(text))]
        row = _Row([side for side in sides if side], Span(source, *line.span()))
        if not all(map(_RULE.fullmatch, row.cells)):
            rows.append(row)
        if len(rows) > 2 << MOST_INPUTS:
            raise error("synth.table-too-large", row.span, limit=MOST_INPUTS)
    return rows


def _in_digits(line: str) -> str:
    """Truth values as bits. A heading stays as it is, though it may name a column `F` or `T`."""
    digits = _TRUTH.sub(lambda word: "1" if word[0][0] in "Tt" else "0", line)
    return line if line.strip() in ("F", "T") or any(map(str.isalpha, digits)) else digits


def _values(rows: list[_Row]) -> list[int]:
    cells = [cell for row in rows for cell in row.cells]
    is_binary = not "".join(cells).strip("01")
    if is_binary and len(cells) == 1:
        return list(map(int, cells[0]))
    longest = max(cells, key=len)
    if (is_binary and longest[1:]) or longest[300:]:
        raise error("synth.bits-or-decimal", rows[0].span, text=longest)
    return list(map(int, cells))


def _from_rows(
    rows: list[_Row], heading: _Row | None, inputs: int | None, outputs: int | None
) -> Table:
    first = rows[0]
    width = len("".join(first.cells))
    names = _names(heading, width)
    named = [column for column in range(width) if names[column][0] == "x"]
    # In `x y z f`, the one `x` is not all the inputs.
    named = named if 1 < len(named) < width else []
    split = inputs or len(named) or _input_count(first, width, outputs)
    if split > MOST_INPUTS:
        raise error("synth.table-too-large", first.span, limit=MOST_INPUTS)
    if not 0 < split < width or outputs not in (None, width - split):
        raise error("synth.row-width", first.span, found=width, wanted=split + (outputs or 1))
    columns = named if len(named) == split else list(range(split))
    order = _order(names, columns.copy())
    values: dict[int, int] = {}
    for row in rows:
        bits = "".join(row.cells)
        if bits.strip("01"):
            raise error("synth.not-a-row", row.span)
        if len(bits) != width:
            raise error("synth.row-width", row.span, found=len(bits), wanted=width)
        value, x = divmod(int("".join(bits[column] for column in reversed(order)), 2), 1 << split)
        if values.setdefault(x, value) != value:
            raise error("synth.rows-conflict", row.span, bits="".join(bits[c] for c in columns))
    for x in range(1 << split):
        if x not in values:
            bits = "".join(str(x >> order.index(column) & 1) for column in columns)
            raise error("synth.row-missing", rows[-1].span, bits=bits)
    return Table([values[x] for x in range(1 << split)], width - split)


def _input_count(row: _Row, width: int, outputs: int | None) -> int:
    groups = row.cells if len(row.sides) == 1 else list(map("".join, row.sides))
    return len(groups[0]) if len(groups) == 2 else width - (outputs or 1)


def _names(heading: _Row | None, width: int) -> list[tuple[str, int]]:
    """Each column's stem and index, as `x2` or `x[2]` gives them."""
    text = heading.span.source.text[heading.span.start : heading.span.end] if heading else ""
    names = [(stem, int(index or 0)) for stem, index in _NAME.findall(text)]
    return names if len(names) == width else [("", 0)] * width


def _order(names: list[tuple[str, int]], inputs: list[int]) -> list[int]:
    """The columns, inputs first. Those named like `x2 x1 x0` go by their numbers."""
    outputs = sorted(set(range(len(names))) - set(inputs))
    for group in inputs, outputs:
        if len({names[column][0] for column in group}) == 1:
            group.sort(key=names.__getitem__)
    return inputs + outputs
