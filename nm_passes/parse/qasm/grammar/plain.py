"""The short cut for statements like `ctrl @ name(angles) a[0], b;`, each read in one match."""

import math
import re

from nm_core.diagnostics import CompileError
from nm_core.source import Span
from nm_passes.parse.qasm.grammar.expressions import ExpressionParser
from nm_passes.parse.qasm.grammar.scanner import TRIVIA
from nm_passes.parse.qasm.grammar.syntax import Computed, Form, Plain

DIRECTIVES = ("reset", "barrier")

_OPERAND = r"(?:[A-Za-z_]\w*+(?:\[[0-9]{1,9}+\])?+|\$[0-9]++)"
_MODIFIER = re.compile(r"(\w+)(?:\((\d+)\))?")
_MODIFIERS = r"(?:(?:inv|(?:neg)?ctrl(?:\([1-9][0-9]{0,6}\))?) *+@ *+){0,16}+"
_ANGLES = r"[-+*/., \w]++|[-+*/.,^() \w]+"
_HAS_A_CALL = re.compile(r"\w *\(|measure")
_CALL = re.compile(
    rf"{TRIVIA}({_MODIFIERS})([A-Za-z_]\w*+)(?: *+\(({_ANGLES})\) *+|[ \t]++)"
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
    """`parser` is its own, for the angles that are more than numbers and multiples of pi."""

    def __init__(self, parser: ExpressionParser) -> None:
        self._parser = parser
        self._source = parser.source
        self._keywords = parser.keywords
        self._forms: dict[str, Form] = {}
        """By the text from the end of the statement before, up to the semicolon."""
        self._angles: dict[str, tuple[float, ...] | Computed] = {}
        self._multiples: dict[str, float] = {}

    def run_at(self, offset: int, most: int) -> Plain | None:
        """The plain statements in a row from an offset."""
        source, find, known = self._source, self._source.text.find, self._forms
        if len(known) > _MOST_REMEMBERED:
            known.clear()
            self._angles.clear()
            self._multiples.clear()
        forms: list[Form] = []
        spans: list[Span] = []
        for _ in range(most):
            end = find(";", offset, offset + _LONGEST) + 1
            written = source.text[offset:end]
            if (form := known.get(written)) is None:
                if (form := self._form(written, offset)) is None:
                    break
                known[written] = form
            forms.append(form)
            spans.append(Span(source, offset + form.lead, end))
            offset = end
        return Plain(spans[0], forms, spans) if forms else None

    def _form(self, written: str, offset: int) -> Form | None:
        if not (found := _CALL.fullmatch(written)):
            return _measurement(written)
        prefix, name, listed, operands = found.groups()
        if name in self._keywords and (name not in DIRECTIVES or prefix or listed):
            return None
        if prefix and "ctrl" not in self._keywords:
            return None
        if (angles := self._angles.get(listed) if listed else ()) is None:
            angles = self._numbers(listed) or self._computed(listed, offset + found.start(3))
            if angles is None:
                return None
            self._angles[listed] = angles
        return Form(found.start(1), _modifiers(prefix) if prefix else (), name, angles, operands)

    def _numbers(self, written: str) -> tuple[float, ...] | None:
        # `float` also takes `inf`, `nan` and other scripts' digits, which OpenQASM does not.
        try:
            angles = tuple(map(self._number if "pi" in written else float, written.split(",")))
        except (ValueError, ZeroDivisionError):
            return None
        return angles if math.isfinite(sum(angles)) and written.isascii() else None

    def _number(self, written: str) -> float:
        if "pi" not in written:
            return float(written)
        if written not in self._multiples:
            self._multiples[written] = _multiple_of_pi(written)
        return self._multiples[written]

    def _computed(self, written: str, start: int) -> Computed | None:
        if _HAS_A_CALL.search(written):
            return None
        parser = self._parser
        parser.depth = 0
        parser.seek(start - 1)
        try:
            expressions = parser.arguments()
        except CompileError:
            return None
        return Computed(expressions) if parser.last_end == start + len(written) + 1 else None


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
