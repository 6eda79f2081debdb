"""The short cut for statements like `ctrl @ name(literals) a[0], b;`, each read in one match."""

import math
import re
from collections.abc import Container

from nm_core.source import Source, Span
from nm_passes.parse.qasm.grammar.scanner import TRIVIA
from nm_passes.parse.qasm.grammar.syntax import Form, Plain

DIRECTIVES = ("reset", "barrier")

_OPERAND = r"(?:[A-Za-z_]\w*+(?:\[[0-9]{1,9}+\])?+|\$[0-9]++)"
_MODIFIER = re.compile(r"(\w+)(?:\((\d+)\))?")
_MODIFIERS = r"(?:(?:inv|(?:neg)?ctrl(?:\([1-9][0-9]{0,6}\))?) *+@ *+){0,16}+"
_CALL = re.compile(
    rf"{TRIVIA}({_MODIFIERS})([A-Za-z_]\w*+)(?: *+\(([-+*/., 0-9eEpi]++)\) *+|[ \t]++)"
    rf"({_OPERAND}(?: *+, *+{_OPERAND})*+) *+;"
)
_MEASUREMENT = re.compile(
    rf"{TRIVIA}(measure ++({_OPERAND}) *+-> *+({_OPERAND})"
    rf"|({_OPERAND}) *+= *+measure ++({_OPERAND})) *+;"
)
_NUMBER = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_MULTIPLE_OF_PI = re.compile(
    rf" *+(-?)(?:({_NUMBER}) *+\* *+)?pi(?: *+\* *+(-?{_NUMBER}))?(?: *+/ *+({_NUMBER}))? *+"
)
_LONGEST = 20_000
_MOST_REMEMBERED = 1 << 15


class PlainParser:
    def __init__(self, source: Source, keywords: Container[str]) -> None:
        self._source = source
        self._keywords = keywords
        self._forms: dict[str, Form] = {}
        """By the text from the end of the statement before, up to the semicolon."""
        self._angles: dict[str, tuple[float, ...]] = {}

    def run_at(self, offset: int, most: int) -> Plain | None:
        """The plain statements in a row from an offset."""
        source, find, known = self._source, self._source.text.find, self._forms
        if len(known) > _MOST_REMEMBERED:
            known.clear()
            self._angles.clear()
        forms: list[Form] = []
        spans: list[Span] = []
        for _ in range(most):
            end = find(";", offset, offset + _LONGEST) + 1
            written = source.text[offset:end]
            if (form := known.get(written)) is None:
                if (form := self._form(written)) is None:
                    break
                known[written] = form
            forms.append(form)
            spans.append(Span(source, offset + form.lead, end))
            offset = end
        return Plain(spans[0], forms, spans) if forms else None

    def _form(self, written: str) -> Form | None:
        if not (found := _CALL.fullmatch(written)):
            return _measurement(written)
        prefix, name, literals, operands = found.groups()
        if name in self._keywords and (name not in DIRECTIVES or prefix or literals):
            return None
        angles = (self._angles.get(literals) or self._read_angles(literals)) if literals else ()
        if angles is None or (prefix and "ctrl" not in self._keywords):
            return None
        return Form(found.start(1), _modifiers(prefix) if prefix else (), name, angles, operands)

    def _read_angles(self, literals: str) -> tuple[float, ...] | None:
        try:
            angles = tuple(map(self._angle if "pi" in literals else float, literals.split(",")))
        except (ValueError, ZeroDivisionError):
            return None
        if not math.isfinite(sum(angles)):
            return None
        self._angles[literals] = angles
        return angles

    def _angle(self, text: str) -> float:
        if "pi" not in text:
            return float(text)
        if text not in self._angles:
            self._angles[text] = (_multiple_of_pi(text),)
        return self._angles[text][0]


def _measurement(written: str) -> Form | None:
    if not (found := _MEASUREMENT.fullmatch(written)):
        return None
    operands = f"{found[2] or found[5]},{found[3] or found[4]}"
    return Form(found.start(1), (), "measure", (), operands)


def _modifiers(text: str) -> tuple[tuple[str, float], ...]:
    return tuple([(kind, float(count or 1)) for kind, count in _MODIFIER.findall(text)])


def _multiple_of_pi(text: str) -> float:
    if not (found := _MULTIPLE_OF_PI.fullmatch(text)):
        raise ValueError(text)
    sign, before, after, divisor = found.groups()
    value = float(sign + (before or "1")) * math.pi * float(after or 1) / float(divisor or 1)
    if not math.isfinite(value):
        raise ValueError(text)
    return value
