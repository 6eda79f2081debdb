"""Splits N/M text into tokens. A token's text alone says what kind it is."""

import math
import re
from array import array
from functools import cache
from itertools import accumulate, islice

from msgspec import Struct

from nm_core import Source, Span
from nm_core.diagnostics import error

END = ""
"""The text of the token that follows the last one."""

MOST_TOKENS = 3 * 10**7
"""In one file. Each takes about 100 bytes of tree and IR, so any file within this fits 4 GiB."""

_STRING = r'"(?:[^"\\\n]|\\[^\n])*+"?'
_COMMENT_OR_STRING = re.compile(rf"//[^\n]*|/\*.*?(?:\*/|\Z)|{_STRING}", re.DOTALL)
_TOKEN = re.compile(
    rf"""(?=\S)(
        [(),;\[\]{{}}]
      | (?:[A-Za-z_]|[^\s\x00-\x7f]) (?:\w+|[^\s\x00-\x7f])*+
      | 0[xX]\w*+ | [0-9]\w*+ (?:\.[0-9]\w*+)? (?:(?<=[0-9][eE])[+-][0-9]+)?
      | {_STRING}
      | \.\.[<=]? | -> | :: | \*\* | << | >> | [<>=!]= | && | \|\|
      | \S
    )""",
    re.VERBOSE,
)
_AT_ONCE = 1 << 20


class Comment(Struct, frozen=True, gc=False):
    start: int
    text: str


class Tokens(Struct):
    """Parallel sequences, as one object for each token would be most of the cost of parsing."""

    texts: list[str]
    starts: "array[int]"
    comments: tuple[Comment, ...]

    def copy(self) -> "Tokens":
        return Tokens(self.texts[:], self.starts[:], self.comments)


def tokens_of(source: Source) -> Tokens:
    """The tokens of a file that is within the limit."""
    tokens = tokenize(source.text, MOST_TOKENS)
    if len(tokens.texts) > MOST_TOKENS + 1:
        start = tokens.starts[MOST_TOKENS]
        raise error("limit.tokens", Span(source, start, start), limit=MOST_TOKENS)
    return tokens


def tokenize(text: str, most: float = math.inf) -> Tokens:
    """It may stop early, and without `END`, once it has over `most` tokens."""
    rest, comments = _without_comments(text)
    tokens = Tokens([], array("q"), comments)
    while len(tokens.texts) <= most:
        # Gaps and tokens take turns, and the last gap is what has not been split.
        pieces = _TOKEN.split(rest, _AT_ONCE)
        offsets = accumulate(map(len, pieces), initial=len(text) - len(rest))
        tokens.starts.fromlist(list(islice(offsets, 1, None, 2)))
        tokens.texts += pieces[1::2]
        if len(pieces) <= 2 * _AT_ONCE:
            tokens.texts.append(END)
            break
        tokens.starts.pop()
        rest = pieces[-1]
    return tokens


def _without_comments(text: str) -> tuple[str, tuple[Comment, ...]]:
    """The text with spaces in place of its comments."""
    comments, spaces = [], cache(" ".__mul__)

    def blank(found: re.Match[str]) -> str:
        if found[0].startswith('"'):
            return found[0]
        comments.append(Comment(found.start(), found[0]))
        return spaces(len(found[0]))

    if "//" in text or "/*" in text:
        text = _COMMENT_OR_STRING.sub(blank, text)
    return text, tuple(comments)
