"""The short cut for `ctrl @ name(literals) a[0], b;`, which reads a statement in one match."""

import math
import re
from collections.abc import Container, Iterator

from nm_core.source import Source, Span
from nm_passes.parse.qasm.grammar.scanner import TRIVIA
from nm_passes.parse.qasm.grammar.syntax import Plain

_OPERAND = r"(?:[A-Za-z_]\w*+(?:\[[0-9]{1,9}\])?|\$[0-9]++)"
_MODIFIER = re.compile(r"(\w+)(?:\((\d+)\))?")
_MODIFIERS = r"(?:(?:inv|(?:neg)?ctrl(?:\([1-9][0-9]{0,6}\))?) *+@ *+){0,16}"
_STATEMENT = re.compile(
    rf"{TRIVIA}({_MODIFIERS})([A-Za-z_]\w*+)(?: *+\(([-+*/., 0-9eEpi]++)\) *+|[ \t]++)"
    rf"({_OPERAND}(?: *+, *+{_OPERAND})*+) *+;"
)
_NUMBER = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_MULTIPLE_OF_PI = re.compile(
    rf" *+(-?)(?:({_NUMBER}) *+\* *+)?pi(?: *+\* *+(-?{_NUMBER}))?(?: *+/ *+({_NUMBER}))? *+"
)
_MOST_REMEMBERED = 4096


def plain_statements(
    source: Source, offset: int, keywords: Container[str], known: dict[str, tuple[float, ...]]
) -> Iterator[Plain]:
    """The plain statements in a row from an offset. `known` remembers the angles of each text."""
    text, match = source.text, _STATEMENT.match
    while found := match(text, offset):
        prefix, name, written, operands = found.groups()
        if name in keywords or (prefix and "ctrl" not in keywords):
            return
        angles = known.get(written) if written else ()
        if angles is None:
            try:
                angles = tuple([_angle(part) for part in written.split(",")])
            except (ValueError, ZeroDivisionError):
                return
            if len(known) < _MOST_REMEMBERED:
                known[written] = angles
        offset = found.end()
        span = Span(source, found.start(1), offset)
        yield Plain(span, _modifiers(prefix) if prefix else (), name, angles, operands)


def _modifiers(text: str) -> tuple[tuple[str, float], ...]:
    return tuple([(kind, float(count or 1)) for kind, count in _MODIFIER.findall(text)])


def _angle(text: str) -> float:
    if "pi" in text and (found := _MULTIPLE_OF_PI.fullmatch(text)):
        sign, before, after, divisor = found.groups()
        value = float(sign + (before or "1")) * math.pi * float(after or 1) / float(divisor or 1)
    else:
        value = float(text)
    if not math.isfinite(value):
        raise ValueError(text)
    return value
