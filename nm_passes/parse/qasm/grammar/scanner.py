"""Tokens, read one at a time from any offset, so that plain statements can skip them."""

import re
from collections.abc import Callable
from typing import TypeVar

from nm_core.diagnostics import CompileError, error, phrase
from nm_core.profiles import Profile
from nm_core.source import Source, Span

T = TypeVar("T")

TRIVIA = r"\s*+(?:(?://[^\n]*+|/\*(?s:.*?)\*/)\s*+)*+"
WORD = re.compile(r"[^\W0-9]\w*|\$[0-9]+")

_DIGITS = r"[0-9][0-9_]*+"
_DECIMAL = rf"(?:{_DIGITS}(?:\.[0-9_]*+)?|\.{_DIGITS})(?:[eE][-+]?{_DIGITS})?"
_TOKEN = re.compile(
    rf"""{TRIVIA}(?:
      (?P<name>{WORD.pattern}|\#pragma|\#dim)
    | (?P<comment>/\*(?s:.*))
    | (?P<symbol>[()\[\]{{}},;:@~]|->|\+\+|&&|\|\||(?:\*\*|<<|>>|[-+*/%&|^<>=!])=?)
    | (?P<time>{_DECIMAL}[ \t]*+(?:dt|ns|us|µs|ms|s)\b(?![ \t]*[\w$]))
    | (?P<number>0[xX][0-9a-fA-F_]+|0[bB][01_]+|0o[0-7_]+|{_DECIMAL})
    | (?P<text>"[^"\n]*"|'[^'\n]*')
    | (?P<end>\Z)
    | (?P<stray>.)
    )""",
    re.VERBOSE,
)


class LimitError(CompileError):
    """A refusal after which reading on would only repeat it."""


def over_limit(key: str, span: Span, **arguments: object) -> LimitError:
    return LimitError(*error(key, span, **arguments).diagnostics)


class Scanner:
    """The present token is `text`, of some `kind`. The one before it ended at `last_end`."""

    def __init__(self, source: Source, profile: Profile) -> None:
        self.source = source
        self.profile = profile
        self.depth = 0
        self.kind = self.text = ""
        self.start = self.end = self.last_end = 0
        self.seek(0)

    def seek(self, offset: int) -> None:
        token = _TOKEN.match(self.source.text, offset)
        assert token is not None
        assert token.lastgroup is not None
        self.last_end = offset
        self.kind = kind = token.lastgroup
        self.text = token[kind]
        self.start, self.end = token.span(kind)

    def take(self) -> str:
        text = self.text
        self.seek(self.end)
        return text

    def accept(self, text: str) -> bool:
        if self.text != text:
            return False
        self.seek(self.end)
        return True

    def expect(self, text: str) -> None:
        if self.text == text:
            self.seek(self.end)
            return
        if text == ";" and "\n" in self.source.text[self.last_end : self.start]:
            raise error("qasm.no-semicolon", Span(self.source, self.last_end - 1, self.last_end))
        raise self.unexpected(f"`{text}`")

    def separated(self, item: Callable[[], T], closing: str) -> tuple[T, ...]:
        """Items between commas, up to a closing token, which is not consumed."""
        items = []
        while self.text != closing:
            items.append(item())
            if not self.accept(","):
                break
        return tuple(items)

    def since(self, start: int) -> Span:
        return Span(self.source, start, self.last_end)

    @property
    def here(self) -> Span:
        return Span(self.source, self.start, self.end)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > self.profile.depth:
            raise over_limit("qasm.too-deep", self.here, limit=self.profile.depth)

    def unexpected(self, wanted: object) -> CompileError:
        if self.kind == "comment":
            return error("qasm.open-comment", Span(self.source, self.start, self.start + 2))
        if self.kind == "stray":
            return error("qasm.stray", self.here, character=self.text, number=ord(self.text))
        found = phrase("qasm.the-end") if self.kind == "end" else f"`{self.text[:40]}`"
        return error("qasm.expected", self.here, wanted=wanted, found=found)
