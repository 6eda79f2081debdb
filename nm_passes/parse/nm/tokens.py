"""Splits N/M text into tokens. A token's text alone says what kind it is."""

import re
from array import array
from itertools import accumulate, compress

from msgspec import Struct

END = ""
"""The text of the token that follows the last one."""

_TOKEN = re.compile(
    r"""(
        [(),;\[\]{}]
      | (?:[A-Za-z_]|[^\s\x00-\x7f]) (?:\w+|[^\s\x00-\x7f])*+
      | 0[xX]\w*+ | [0-9]\w*+ (?:\.[0-9]\w*+)? (?:(?<=[0-9][eE])[+-][0-9]+)?
      | //[^\n]* | /\*.*?(?:\*/|\Z)
      | "(?:[^"\\\n]|\\[^\n])*+"?
      | \.\.[<=]? | -> | :: | \*\* | << | >> | [<>=!]= | && | \|\|
      | \S
    )""",
    re.VERBOSE | re.DOTALL,
)


class Comment(Struct, frozen=True):
    start: int
    text: str


class Tokens(Struct):
    """Parallel sequences, as one object for each token would be most of the cost of parsing."""

    texts: list[str]
    starts: "array[int]"
    comments: tuple[Comment, ...]


def tokenize(text: str) -> Tokens:
    pieces = _TOKEN.split(text)
    starts = array("q", accumulate(map(len, pieces)))[::2]
    texts = pieces[1::2]
    texts.append(END)
    if "//" not in text and "/*" not in text:
        return Tokens(texts, starts, ())
    is_code = [token[:2] not in ("//", "/*") for token in texts]
    comments = (Comment(starts[i], texts[i]) for i, code in enumerate(is_code) if not code)
    return Tokens(
        list(compress(texts, is_code)), array("q", compress(starts, is_code)), tuple(comments)
    )
