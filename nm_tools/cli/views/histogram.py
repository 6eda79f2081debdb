"""Draws the result of a run in the terminal."""

import heapq
import os
import shutil
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from nm_core.diagnostics.render import printable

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
    shown = heapq.nsmallest(_MOST_BARS, weights.items(), key=lambda item: (-item[1], item[0]))
    tallest = shown[0][1]
    figures = [f"{'' if total else f'{w:,}  '}{_percent(w / whole):>7}" for _, w in shown]
    figure_width = max(map(len, figures))
    keys = [printable(key) for key, _ in shown]
    key_width = max(map(len, keys))
    # Keys are never cut: where they leave no room, the bars go.
    room = min(columns - key_width - figure_width - 7, _WIDEST_BAR)
    lines = []
    for key, (_, weight), figure in zip(keys, shown, figures, strict=True):
        bar = _bar(weight / (tallest or 1), room) + "  " if room >= _NARROWEST_BAR else ""
        bar = f"\x1b[36m{bar}\x1b[0m" if colour else bar
        lines.append(f"  {key:<{key_width}}  {bar}{figure:>{figure_width}}")
    if others := len(weights) - len(shown):
        share = _percent(max(1 - sum(weight for _, weight in shown) / whole, 0))
        lines.append(f"  … and {'over ' * truncated}{others:,} more, with {share} in all")
    return lines


def _bar(share: float, cells: int) -> str:
    full, rest = divmod(max(round(share * cells * 8), 1), 8)
    return ("█" * full + _EIGHTHS[rest]).rstrip().ljust(cells)


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else f"{share * 100:.1g}%"
