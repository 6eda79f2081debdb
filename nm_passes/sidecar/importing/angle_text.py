"""Prints an angle's tree as N/M, so that it is evaluated in the same order."""

from collections.abc import Mapping

from nm_core.exporting.text import angle_text
from nm_passes.sidecar.format.angles import Angle, Binary, Number, Pi, Unary, VectorElement

_SUM, _PRODUCT, _ATOM = range(3)


def tree_text(angle: Angle, aliases: Mapping[str, str], at_least: int = _SUM) -> str:
    """`aliases` says how to write each scalar that is an element of a vector."""
    text, binding = _text(angle, aliases)
    return text if binding >= at_least else f"({text})"


def _text(angle: Angle, aliases: Mapping[str, str]) -> tuple[str, int]:
    match angle:
        case float(value) | Number(value):
            is_whole = value.is_integer() and 0 < abs(value) < 10**6
            text = str(int(value)) if is_whole else angle_text(value, "PI")
            return text, _PRODUCT if " " in text or text[0] == "-" else _ATOM
        case Pi():
            return "PI", _ATOM
        case VectorElement(name, index):
            return f"{name}[{index}]", _ATOM
        case Unary(sign, operand):
            return sign + tree_text(operand, aliases, _ATOM), _PRODUCT
        case Binary(sign, left, right):
            level = _SUM if sign in "+-" else _PRODUCT
            return (
                f"{tree_text(left, aliases, level)} {sign} {tree_text(right, aliases, level + 1)}",
                level,
            )
    return aliases.get(angle.name, angle.name), _ATOM
