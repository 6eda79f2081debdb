"""Draws the result of a run in the terminal."""

import os
import shutil
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from nm_core.diagnostics.render import printable
from nm_passes.likeliest import likeliest, percent

if TYPE_CHECKING:
    from nm_core import RunResult

_MOST_BARS = 16
_WIDEST_BAR = 40
_NARROWEST_BAR = 10
_EIGHTHS = " ▏▎▍▌▋▊▉"


def print_result(result: "RunResult") -> None:
    columns = shutil.get_terminal_size((100, 24)).columns
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    if result.probabilities is None:
        shots = f"{result.shots:,} shot{'s' * (result.shots != 1)}"
        print(f"{shots} on {result.backend}, seed {result.seed}")
        lines = histogram(result.counts, columns, colour)
    else:
        print(f"nothing is measured: probabilities on {result.backend}")
        lines = histogram(result.probabilities, columns, colour, 1.0, result.truncated)
    print("", *lines, sep="\n")


def histogram(
    weights: Mapping[str, float],
    columns: int = 100,
    colour: bool = False,
    total: float | None = None,
    truncated: bool = False,
) -> list[str]:
    """Bars for the likeliest keys, and a line for the rest. With `total`, these are not counts."""
    whole = total or sum(weights.values())
    shares, rest = likeliest(weights, _MOST_BARS, whole, truncated)
    tallest = max(shares.values()) or 1
    figures = [f"{'' if total else f'{weights[k]:,}  '}{percent(shares[k]):>7}" for k in shares]
    figure_width = max(map(len, figures))
    keys = [printable(key) for key in shares]
    key_width = max(map(len, keys))
    # Keys are never cut: where they leave no room, the bars go.
    room = min(columns - key_width - figure_width - 7, _WIDEST_BAR)
    lines = []
    for key, share, figure in zip(keys, shares.values(), figures, strict=True):
        bar = _bar(share / tallest, room) + "  " if room >= _NARROWEST_BAR else ""
        bar = f"\x1b[36m{bar}\x1b[0m" if colour else bar
        lines.append(f"  {key:<{key_width}}  {bar}{figure:>{figure_width}}")
    return lines + [f"  {rest}"] * bool(rest)


def _bar(share: float, cells: int) -> str:
    full, rest = divmod(max(round(share * cells * 8), 1), 8)
    return ("█" * full + _EIGHTHS[rest]).rstrip().ljust(cells)
