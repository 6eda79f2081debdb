"""The parser's place in the tokens, and how it reports mistakes and gets past them."""

import unicodedata
from collections.abc import Callable
from typing import TypeVar

from nm_core import Diagnostic, Source, Span
from nm_core.diagnostics import Phrase, diagnostic, error, phrase
from nm_core.features import Feature
from nm_core.profiles import Profile
from nm_passes.parse.nm.syntax import ORACLE_KINDS, ImportPath, Name, Node
from nm_passes.parse.nm.tokens import END, Tokens, tokens_of

T = TypeVar("T")

RESERVED = frozenset({"match", "until", "expect", "syndrome", "train", "gradient"})
KEYWORDS = frozenset(
    {"assert", "circuit", "const", "else", "false", "fn", "for", "if", "in", "let", "module"}
    | {"param", "pub", "qreg", "repeat", "return", "sample", "true", "use"}
)
"""Never names. Every other word of the language is special only where it is expected."""
NOT_NAMES = KEYWORDS | RESERVED

DEFINITION_KINDS = ("fn", "circuit", "algorithm", *ORACLE_KINDS)
_FOREIGN = {"and": "&&", "or": "||", "#": "//"}
_OPENS_DEFINITION = frozenset({"pub", "derive", *DEFINITION_KINDS})
_OPENS_STATEMENT = frozenset({"let", "const", "for", "if", "repeat", "return", "assert", "sample"})


class Mistake(Exception):
    """A reported syntax error, on its way to where parsing can go on."""


class Cursor:
    def __init__(
        self,
        source: Source,
        features: frozenset[str],
        profile: Profile,
        report: Callable[[Diagnostic], None],
        tokens: Tokens | None = None,
    ) -> None:
        self.source = source
        self.profile = profile
        self.report = report
        tokens = tokens.copy() if tokens else tokens_of(source)
        self.comments = tokens.comments
        # Padded, so that looking ahead needs no check.
        self.texts, self.starts = tokens.texts, tokens.starts
        self.texts += (END, END)
        self.starts.extend([len(source.text)] * 2)
        self.at = 0
        self.imports: list[ImportPath] = []
        self.comparisons: list[int] = []
        self.kind = ""
        """The keyword of the definition being parsed."""
        self.leaves: dict[str, str | int] = {}
        """The names and small integers met so far, by their tokens."""
        self._settled = set(features)

    @property
    def text(self) -> str:
        return self.texts[self.at]

    @property
    def start(self) -> int:
        return self.starts[self.at]

    @property
    def end(self) -> int:
        """Where the last token taken ends."""
        return self.starts[self.at - 1] + len(self.texts[self.at - 1]) if self.at else 0

    def peek(self, ahead: int = 1) -> str:
        return self.texts[self.at + ahead]

    def span(self, node: Node) -> Span:
        return Span(self.source, node.start, node.end)

    def here(self) -> Span:
        return Span(self.source, self.start, self.start + len(self.text))

    def take(self, text: str) -> bool:
        found = self.texts[self.at] == text
        self.at += found
        return found

    def expect(self, text: str) -> None:
        if self.texts[self.at] != text:
            raise self.unexpected(f"`{text}`")
        self.at += 1

    def close_angle(self) -> None:
        """Takes a `>`, which may be the first half of `>>` or `>=`."""
        if self.text in (">>", ">="):
            # Only the end of the token before is still needed, and that is now the half's.
            self.starts[self.at - 1] = self.start + 1 - len(self.texts[self.at - 1])
            self.texts[self.at] = self.text[1]
            self.starts[self.at] += 1
        else:
            self.expect(">")

    def end_statement(self) -> None:
        if self.texts[self.at] == ";":
            self.at += 1
        elif self.starts_line() or self.text in ("}", END):
            self.report(diagnostic("syntax.semicolon", Span(self.source, self.end, self.end)))
        else:
            raise self.unexpected("`;`")

    def name(self) -> Name:
        text, start = self.texts[self.at], self.starts[self.at]
        if not text.isidentifier() or text in NOT_NAMES:
            raise self.unexpected(phrase("syntax.a-name"))
        self.at += 1
        return Name(start, start + len(text), text if text.isascii() else canonical(text))

    def listed(self, item: Callable[[], T], closer: str) -> tuple[T, ...]:
        """Items between commas, up to a closer that is left for the caller."""
        items = []
        while not (self.text or closer).startswith(closer):
            items.append(item())
            if not self.take(","):
                break
        return tuple(items)

    def require(self, feature: Feature, construct: object, span: Span) -> None:
        """Reports the first use in the file of a feature that is off."""
        if feature.name not in self._settled:
            self._settled.add(feature.name)
            self.report(feature.refusal(construct, span))

    def check_depth(self, depth: int) -> None:
        if depth > self.profile.depth:
            raise error("limit.nesting", self.here(), limit=self.profile.depth)

    def mistake(self, key: str, span: Span, **arguments: object) -> Mistake:
        self.report(diagnostic(key, span, **arguments))
        return Mistake()

    def unexpected(self, wanted: Phrase | str) -> Mistake:
        text = "@noise" if (self.text, self.peek()) == ("@", "noise") else self.text
        if text in RESERVED or text == "@noise":
            key = "oracle.reserved" if self.kind in ORACLE_KINDS else "syntax.reserved"
            return self.mistake(
                key, Span(self.source, self.start, self.start + len(text)), word=text
            )
        if text in _FOREIGN:
            return self.foreign(_FOREIGN[text])
        if self.peek(-1) in ("not", "while"):
            self.at -= 1
            is_loop = self.text == "while"
            return self.mistake("syntax.while", self.here()) if is_loop else self.foreign("!")
        if (odd := _odd_character(text)) is not None:
            span = Span(self.source, self.start + odd, self.start + odd + 1)
            label = unicodedata.name(text[odd], "").lower() or "control"
            return self.mistake("syntax.character", span, number=ord(text[odd]), label=label)
        if text == END:
            span = Span(self.source, self.end, self.end)
            return self.mistake("syntax.early-end", span, wanted=wanted)
        return self.mistake("syntax.unexpected", self.here(), wanted=wanted, found=text[:40])

    def foreign(self, instead: str) -> Mistake:
        """The present token is another language's way of writing something."""
        return self.mistake("syntax.foreign", self.here(), found=self.text, instead=instead)

    def starts_line(self) -> bool:
        return self.source.text.find("\n", self.end, self.start) >= 0

    def opens_definition(self) -> bool:
        if (text := self.text) == "test":
            return self.peek().startswith('"')
        if text not in _OPENS_DEFINITION or self.peek(-1) in ("derive", "from"):
            return False
        return self.peek().isidentifier()

    def skip_statement(self, first: int) -> None:
        """Moves past the rest of a broken statement or declaration that began at token `first`."""
        depth = 0
        while self.text != END:
            text = self.text
            if self.at > first and self.opens_definition():
                return
            is_boundary = text == "}" or (text in _OPENS_STATEMENT and self.starts_line())
            if is_boundary and not depth and self.at > first:
                return
            self.at += 1
            depth += (text == "{") - (text == "}")
            if depth <= 0 and text in (";", "}") and self.text not in ("else", "apply", ";"):
                return


def canonical(name: str) -> str:
    """One spelling for a name, however an editor composed its accents."""
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def _odd_character(token: str) -> int | None:
    """The place of a character that can be no part of N/M outside strings and comments."""
    if token.startswith('"'):
        return None
    for place, character in enumerate(token):
        if not (" " < character <= "~" or f"a{character}".isidentifier()):
            return place
    return None
