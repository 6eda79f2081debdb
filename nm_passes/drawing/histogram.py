"""The counts or probabilities of a run as an SVG bar chart."""

from typing import TYPE_CHECKING

from nm_passes.drawing.canvas import CHARACTER, Canvas, Theme
from nm_passes.drawing.layout import text_width
from nm_passes.likeliest import likeliest, percent

if TYPE_CHECKING:
    from nm_core import RunResult

MOST_BARS = 32
_LONGEST_KEY = 64
_PADDING = 20
_HEAD = 46
_ROW, _BAR = 26, 18
_PLOT = 440
_STEPS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25)


def histogram_svg(result: "RunResult", theme: Theme = "auto") -> str:
    """A bar for each of the likeliest outcomes, in the order of their keys."""
    is_exact = result.probabilities is not None
    weights = result.counts if result.probabilities is None else result.probabilities
    whole = 1 if is_exact else sum(weights.values())
    shares, rest = likeliest(weights, MOST_BARS, whole, result.truncated)
    keys = sorted(shares, key=lambda key: (len(key), key))
    title = f"{result.shots:,} shot{'s' * (result.shots != 1)} on {result.backend}"
    title = f"Probabilities on {result.backend}" if is_exact else f"{title}, seed {result.seed}"
    canvas = Canvas(title, theme)
    canvas.text(_PADDING, _PADDING + 4, title, anchor="start", font_weight="bold")

    left = _PADDING + (max(text_width(_shortened(key)) for key in keys) + 1) * CHARACTER
    bottom = _HEAD + len(keys) * _ROW + 4
    tallest = max(shares.values()) or 1
    _axis(canvas, left, bottom, tallest)
    width = 2 * _PADDING + text_width(title) * CHARACTER
    for row, key in enumerate(keys):
        share, y = shares[key], _HEAD + (row + 0.5) * _ROW + 2
        length = max(share / tallest * _PLOT, 1.5)
        figure = percent(share) + ("" if is_exact else f" ({weights[key]:,})")
        canvas.text(left - CHARACTER, y, _shortened(key), anchor="end")
        canvas.add("rect", "blue", x=left, y=y - _BAR / 2, width=length, height=_BAR, rx=2)
        canvas.text(left + length + 7, y, figure, "quiet", "start", 13)
        width = max(width, left + length + len(figure) * CHARACTER + _PADDING)
    height = bottom + 36
    if rest:
        canvas.text(_PADDING, height + 2, rest, "quiet", "start", 13)
        height += _ROW
    return canvas.finish(width, height)


def _axis(canvas: Canvas, left: float, bottom: float, tallest: float) -> None:
    step = next(step for step in _STEPS if tallest / step <= 6)
    for tick in range(int(tallest / step + 1e-9) + 1):
        x = left + tick * step / tallest * _PLOT
        canvas.line("rule" if tick else "wire", (x, _HEAD), (x, bottom), stroke_width=1)
        canvas.text(x, bottom + 13, f"{100 * tick * step:g}%", "quiet", size=12)


def _shortened(key: str) -> str:
    half = _LONGEST_KEY // 2
    return key if len(key) <= _LONGEST_KEY else f"{key[:half]}…{key[1 - half :]}"
