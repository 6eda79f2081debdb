"""Pictures of circuits and of counts, as text or SVG."""

from nm_core.ir import Routine
from nm_passes.drawing.canvas import CHARACTER, Theme
from nm_passes.drawing.circuit_svg import circuit_svg
from nm_passes.drawing.circuit_text import circuit_text
from nm_passes.drawing.histogram import histogram_svg
from nm_passes.drawing.layout import lay_out

__all__ = ["MOST_MARKS", "Theme", "draw_svg", "draw_text", "histogram_svg"]

MOST_MARKS = 500
"""How many gates, boxes and frames are drawn before the rest is left out."""


def draw_text(routine: Routine, depth: int = 0, columns: int = 100, limit: int = MOST_MARKS) -> str:
    """A routine, with `depth` levels of calls opened, folded to so many columns."""
    return circuit_text(lay_out(routine, depth, columns, limit))


def draw_svg(
    routine: Routine,
    depth: int = 0,
    pixels: int = 1200,
    limit: int = MOST_MARKS,
    theme: Theme = "auto",
) -> str:
    """The same picture as an SVG document, folded to about so many pixels."""
    return circuit_svg(lay_out(routine, depth, int(pixels / CHARACTER) - 6, limit), theme)
