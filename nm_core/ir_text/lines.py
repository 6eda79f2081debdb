"""Splits the IR's text form into lines of words and groups, nested by their braces."""

import json
import re

from msgspec import Struct

from nm_core.diagnostics import CompileError, error, phrase
from nm_core.source import Source, Span

_TOKEN = re.compile(r'\s*(?:(//.*)|("(?:[^"\\]|\\.)*")|((?:[^\s(){}",/]|/(?!/))+)(\(?)|(\S))')
_DEEPEST = 200


class Text(str):
    """A word that was in quotes."""


class Group(Struct):
    """`name(items)`."""

    name: str
    items: "list[str | Group]"


Item = str | Group


class Line(Struct):
    items: list[Item]
    span: Span
    block: "list[Line] | None" = None
    """What its braces hold. The `else {` of `} else {` is a line of its own."""


def misread(span: Span, key: str, **arguments: object) -> CompileError:
    return error("plugin.bad-text", span, reason=phrase(f"plugin.text-{key}", **arguments))


def read_lines(source: Source) -> list[Line]:
    top: list[Line] = []
    open_lines: list[Line] = []
    for row in re.finditer(r"\S.*", source.text):
        span = Span(source, *row.span())
        closes = row[0].startswith("}")
        if closes and not open_lines:
            raise misread(span, "unexpected", word="}")
        if closes:
            open_lines.pop()
        line = _line(row[0][closes:], span)
        if line.items or line.block is not None:
            siblings = open_lines[-1].block if open_lines else top
            assert siblings is not None
            siblings.append(line)
        if line.block is not None:
            open_lines.append(line)
        if len(open_lines) > _DEEPEST:
            raise misread(span, "too-deep", limit=_DEEPEST)
    if open_lines:
        raise misread(open_lines[-1].span, "unclosed", word="{")
    return top


def _line(text: str, span: Span) -> Line:
    line = Line([], span)
    groups = [line.items]
    for comment, quoted, word, opens, mark in _TOKEN.findall(text.rstrip()):
        if comment or mark == ",":
            continue
        if line.block is not None:
            raise misread(span, "unexpected", word=quoted or word or mark)
        if quoted:
            try:
                groups[-1].append(Text(json.loads(quoted)))
            except ValueError:
                raise misread(span, "unexpected", word=quoted) from None
        elif opens:
            groups[-1].append(group := Group(word, []))
            groups.append(group.items)
        elif word:
            groups[-1].append(word)
        elif mark == ")" and len(groups) > 1:
            groups.pop()
        elif mark == "{":
            line.block = []
        else:
            raise misread(span, "unexpected", word=mark)
        if len(groups) > _DEEPEST:
            raise misread(span, "too-deep", limit=_DEEPEST)
    if len(groups) > 1:
        raise misread(span, "unclosed", word="(")
    return line
