"""An SVG document whose colours are roles, so that it suits light and dark pages."""

from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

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
        self._classes: set[tuple[str, str]] = set()
        self._root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img"})
        self._root.attrib |= {"font-family": _FONTS, "font-size": str(FONT_SIZE)}
        SubElement(self._root, "title").text = printable(title)
        self.add("rect", "paper", width="100%", height="100%", rx=8)

    def add(self, tag: str, fill: str = "", stroke: str = "", **attributes: float | str) -> Element:
        """`fill` and `stroke` are roles. An underscore in an attribute's name is a hyphen."""
        element = SubElement(self._root, tag, fill="none")
        element.tail = "\n"
        paints = [paint for paint in (("fill", fill), ("stroke", stroke)) if paint[1]]
        for name, role in paints:
            element.set(name, _PALETTE[role][self._theme == "dark"])
        if self._theme == "auto":
            self._classes.update(paints)
            element.set("class", " ".join(f"nm-{name}-{role}" for name, role in paints))
        for name, value in attributes.items():
            element.set(name.replace("_", "-"), value if isinstance(value, str) else _number(value))
        return element

    def line(self, role: str, *points: tuple[float, float], **attributes: float | str) -> None:
        through = " ".join(f"{_number(x)},{_number(y)}" for x, y in points)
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
        place: dict[str, float | str] = {"x": x, "y": y + 0.35 * size, "text_anchor": anchor}
        self.add("text", role, "", font_size=size, **place, **attributes).text = printable(text)

    def finish(self, width: float, height: float) -> str:
        size = {"width": str(round(width)), "height": str(round(height))}
        self._root.attrib |= {**size, "viewBox": f"0 0 {size['width']} {size['height']}"}
        if self._classes:
            rules = "".join(
                f".nm-{name}-{role}{{{name}:{_PALETTE[role][1]}}}"
                for name, role in sorted(self._classes)
            )
            SubElement(self._root, "style").text = f"@media(prefers-color-scheme:dark){{{rules}}}"
        return tostring(self._root, encoding="unicode") + "\n"


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")
