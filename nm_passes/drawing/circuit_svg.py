"""A diagram as SVG."""

from itertools import accumulate

from nm_passes.drawing.canvas import CHARACTER, Canvas, Theme
from nm_passes.drawing.layout import Diagram, Figure, Frame, Strip, text_width

_PADDING = 18
_ROW = 42
_HALF_GATE = 15
_LANE, _FOOT = 22, 6
_BETWEEN_STRIPS = 26
_FRAME_COLOURS = {"call": "violet", "repeat": "green", "if": "amber"}


def circuit_svg(diagram: Diagram, theme: Theme) -> str:
    canvas = Canvas(f"The circuit of {diagram.title}", theme)
    top: float = _PADDING
    width = 2 * _PADDING + text_width(diagram.omission) * CHARACTER
    for strip in diagram.strips:
        painter = _Painter(canvas, diagram, strip, top)
        painter.paint()
        top, width = painter.bottom + _BETWEEN_STRIPS, max(width, painter.right + _PADDING + 8)
    if diagram.omission:
        canvas.text(_PADDING, top - 8, diagram.omission, "quiet", "start")
        top += _BETWEEN_STRIPS
    return canvas.finish(width, top - _BETWEEN_STRIPS + _PADDING)


class _Painter:
    def __init__(self, canvas: Canvas, diagram: Diagram, strip: Strip, top: float) -> None:
        self._canvas, self._strip, self._top = canvas, strip, top
        self._lanes = max((frame.level + 1 for frame in strip.frames), default=0)
        self._left = _PADDING + (diagram.margin + 2) * CHARACTER
        widths = [column.width * CHARACTER for column in strip.columns]
        self._edges = list(accumulate(widths, initial=self._left + CHARACTER))
        self.right = self._edges[-1] + CHARACTER
        self.bottom = self._y(len(strip.rows)) - _ROW / 2 + self._lanes * _FOOT

    def paint(self) -> None:
        canvas, strip = self._canvas, self._strip
        for frame in self._strip.frames:
            self._frame(frame)
        for number, row in enumerate(strip.rows):
            y = self._y(number)
            canvas.text(self._left - 1.6 * CHARACTER, y, row.label, anchor="end")
            self._wire(number, self._left, self.right)
            if strip.numbers.start:
                canvas.text(self._left - 6, y - 1, "«", "quiet")
            if strip.goes_on:
                canvas.text(self.right + 7, y - 1, "»", "quiet")
        for left, right, column in zip(self._edges, self._edges[1:], strip.columns, strict=False):
            for figure in column.figures:
                self._figure(figure, (left + right) / 2)

    def _y(self, row: float) -> float:
        return self._top + self._lanes * _LANE + (row + 0.5) * _ROW

    def _wire(self, row: int, left: float, right: float, **style: float | str) -> None:
        thickness = 4 if self._strip.rows[row].size > 1 else 1.4
        y = self._y(row)
        self._canvas.line("wire", (left, y), (right, y), stroke_width=thickness, **style)

    def _frame(self, frame: Frame) -> None:
        numbers, colour = self._strip.numbers, _FRAME_COLOURS[frame.opening.kind]
        opens, closes = frame.first in numbers, frame.last in numbers
        left = self._edges[frame.first - numbers.start] + 5 if opens else self._left
        right = self._edges[frame.last + 1 - numbers.start] - 5 if closes else self.right
        top, bottom = self._top + frame.level * _LANE, self.bottom - frame.level * _FOOT
        area = {"x": left, "y": top, "width": right - left, "height": bottom - top}
        self._canvas.add("rect", colour, "", fill_opacity="0.05", **area)
        outline = f"M{left:.1f} {top}H{right:.1f}M{left:.1f} {bottom}H{right:.1f}"
        for x in [left] * opens + [right] * closes:
            outline += f"M{x:.1f} {top}V{bottom}"
        self._canvas.add("path", "", colour, d=outline, stroke_dasharray="5 4")
        label = frame.opening.label if opens else f"… {frame.opening.label}"
        if text_width(label) * 7.8 + 10 <= right - left:
            self._canvas.text(left + 8, top + 12, label, colour, "start", 13)

    def _figure(self, figure: Figure, x: float) -> None:
        if figure.controls or figure.shape == "swap":
            ends = (x, self._y(figure.rows[0])), (x, self._y(figure.rows[-1]))
            self._canvas.line("blue", *ends, stroke_width=2)
        if figure.shape == "box":
            self._box(figure, x)
        else:
            for row, note in figure.targets.items():
                self._symbol(figure, x, self._y(row), note)
        inside = range(min(figure.targets), max(figure.targets)) if figure.shape == "box" else ()
        for row in figure.controls:
            aside = figure.width * CHARACTER / 2 if row in inside else 0
            self._canvas.add("circle", "blue", cx=x - aside, cy=self._y(row), r=5)

    def _symbol(self, figure: Figure, x: float, y: float, note: str) -> None:
        canvas = self._canvas
        match figure.shape:
            case "dot":
                canvas.add("circle", "blue", cx=x, cy=y, r=5)
            case "not":
                canvas.add("circle", "paper", "blue", cx=x, cy=y, r=10, stroke_width=2)
                canvas.line("blue", (x - 10, y), (x + 10, y), stroke_width=2)
                canvas.line("blue", (x, y - 10), (x, y + 10), stroke_width=2)
            case "swap":
                canvas.line("blue", (x - 7, y - 7), (x + 7, y + 7), stroke_width=2)
                canvas.line("blue", (x - 7, y + 7), (x + 7, y - 7), stroke_width=2)
            case "barrier":
                ends = (x, y - _ROW / 2), (x, y + _ROW / 2)
                canvas.line("wire", *ends, stroke_width=3, stroke_dasharray="4 3")
            case "measure":
                left = self._plate(figure, x, y, y, "grey-tint", "quiet")
                dial = left + _HALF_GATE + 0.5
                arc = f"M{dial - 10:.1f} {y + 6}a10 10 0 0 1 20 0M{dial:.1f} {y + 7}l8 -15"
                canvas.add("path", "", "ink", d=arc, stroke_width=1.5, stroke_linecap="round")
                if note:
                    canvas.text(dial + 15, y, note, "quiet", "start", 13)
            case _:
                colours = (
                    ("blue-tint", "blue") if figure.shape == "gate" else ("grey-tint", "quiet")
                )
                self._plate(figure, x, y, y, *colours)
                canvas.text(x, y, figure.label)

    def _plate(
        self, figure: Figure, x: float, top: float, bottom: float, fill: str, stroke: str
    ) -> float:
        """Draws the rectangle of a figure, and gives its left side."""
        width = figure.width * CHARACTER + 5
        height = bottom - top + 2 * _HALF_GATE
        area = {"x": x - width / 2, "y": top - _HALF_GATE, "width": width, "height": height}
        self._canvas.add("rect", fill, stroke, rx=5, stroke_width=1.4, **area)
        return x - width / 2

    def _box(self, figure: Figure, x: float) -> None:
        first, last = min(figure.targets), max(figure.targets)
        colour = {"oracle": "amber", "routine": "violet", "gate": "blue"}[figure.subject]
        left = self._plate(figure, x, self._y(first), self._y(last), f"{colour}-tint", colour)
        for row in range(first, last + 1):
            if port := figure.targets.get(row):
                self._canvas.text(left + 7, self._y(row), port, "quiet", "start", 12)
            elif row not in figure.targets and row not in figure.controls:
                self._wire(row, left, 2 * x - left, stroke_dasharray="2 4")
        # The label keeps off a wire that only passes behind the box.
        middle = (first + last) / 2
        middle -= 0.5 * (middle.is_integer() and middle not in figure.targets)
        centre = x + figure.ports * CHARACTER / 2
        self._canvas.text(centre, self._y(middle), figure.label, font_weight="bold")
