"""An SVG document whose colours are roles, so that it suits light and dark pages."""

from collections.abc import Mapping
from html import escape
from typing import Literal

from nm_core.diagnostics.render import printable

Theme = Literal["auto", "light", "dark"]

FONT_SIZE = 14
CHARACTER = 8.6
"""The width of a character, with a little to spare in any common monospace font."""
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, 'Liberation Mono', monospace"

# Each role's colour on a light page, and on a dark one.
_PALETTE = {
    "paper": ("#ffffff", "#14181f"),
    "ink": ("#1b2330", "#e8edf4"),
    "quiet": ("#566173", "#a3aebf"),
    "wire": ("#7d8899", "#77849a"),
    "rule": ("#e1e5ec", "#2b3340"),
    "blue": ("#1f5fbf", "#7db2ff"),
    "blue-tint": ("#e6efff", "#1b2f4f"),
    "violet": ("#6b3fc0", "#bda2ff"),
    "violet-tint": ("#f1ebff", "#2c2349"),
    "amber": ("#9a5200", "#ffc069"),
    "amber-tint": ("#fff2dc", "#3d2c12"),
    "green": ("#0f7151", "#68d6ac"),
    "grey-tint": ("#eef1f5", "#252c38"),
}


class Canvas:
    """Colours are attributes, which every renderer knows. A style sheet adds the dark ones."""

    def __init__(self, title: str, theme: Theme) -> None:
        self._theme = theme
        self._paints: dict[tuple[str, str], str] = {}
        self._elements = [f"<title>{_as_text(title)}</title>"]
        self.add("rect", "paper", width="100%", height="100%", rx=8)

    def add(self, tag: str, fill: str = "", stroke: str = "", **attributes: float | str) -> None:
        """`fill` and `stroke` are roles. An underscore in an attribute's name is a hyphen."""
        self._elements.append(f"<{tag}{self._paint(fill, stroke)}{_written(attributes)}/>")

    def line(self, role: str, *points: tuple[float, float], **attributes: float | str) -> None:
        through = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.add("polyline", "", role, points=through, **{"stroke_width": 1.5, **attributes})

    def text(
        self,
        x: float,
        y: float,
        text: str,
        role: str = "ink",
        anchor: str = "middle",
        size: float = FONT_SIZE,
        **attributes: float | str,
    ) -> None:
        """`y` is the middle of the line."""
        place = {"x": x, "y": y + 0.35 * size, "text-anchor": anchor, "font-size": size}
        opening = f"<text{self._paint(role, '')}{_written(place | attributes)}>"
        self._elements.append(f"{opening}{_as_text(text)}</text>")

    def finish(self, width: float, height: float) -> str:
        width, height = round(width), round(height)
        root = {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "font-family": _FONTS}
        size = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
        lines = [f"<svg{_written(root)}{_written(size)}>", *self._elements]
        if self._theme == "auto":
            used = sorted({paint for roles in self._paints for paint in _named(*roles)})
            rules = "".join(f".nm-{name}-{r}{{{name}:{_PALETTE[r][1]}}}" for name, r in used)
            lines.append(f"<style>@media(prefers-color-scheme:dark){{{rules}}}</style>")
        return "\n".join([*lines, "</svg>\n"])

    def _paint(self, fill: str, stroke: str) -> str:
        if (fill, stroke) not in self._paints:
            paints = _named(fill, stroke)
            colours = {name: _PALETTE[role][self._theme == "dark"] for name, role in paints}
            if self._theme == "auto":
                colours["class"] = " ".join(f"nm-{name}-{role}" for name, role in paints)
            self._paints[fill, stroke] = _written({"fill": "none", **colours})
        return self._paints[fill, stroke]


def _named(fill: str, stroke: str) -> list[tuple[str, str]]:
    return [(name, role) for name, role in (("fill", fill), ("stroke", stroke)) if role]


def _written(attributes: Mapping[str, object]) -> str:
    """Their values are our own. Users' words go only between tags."""
    pairs = [
        f' {name.replace("_", "-")}="{round(value, 1) if type(value) is float else value}"'
        for name, value in attributes.items()
    ]
    return "".join(pairs)


def _as_text(words: str) -> str:
    return escape(printable(words), quote=False)
