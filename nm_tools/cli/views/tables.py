"""Prints columns of figures."""

from collections.abc import Callable, Iterable, Sequence

from nm_core.diagnostics.render import printable


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str | int]],
    indent: str = "",
    number: Callable[[int], str] = "{:,}".format,
) -> None:
    """Numbers go to the right of their columns, and text to the left."""
    body = list(rows)
    numeric = [any(isinstance(row[i], int) for row in body) for i in range(len(header))]
    lines = [[number(c) if isinstance(c, int) else printable(c) for c in row] for row in body]
    widths = [max(map(len, column)) for column in zip(header, *lines, strict=True)]
    for line in (header, *lines):
        cells = zip(line, widths, numeric, strict=True)
        padded = (cell.rjust(n) if right else cell.ljust(n) for cell, n, right in cells)
        print(indent + "  ".join(padded).rstrip())
