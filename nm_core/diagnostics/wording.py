"""Looks up the words of a diagnostic in the catalogue.

The key `family.name` is the table `[name]` of `catalogue/en/family.toml`. A diagnostic's table has
`code`, `message` and `hint`, and `severity` unless that is `error`. A phrase's has only `message`.
Each other language has the same tables, with only their words.
"""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Literal

from msgspec import Struct

Language = Literal["en", "tr"]

CATALOGUE = Path(__file__).parent / "catalogue"
_MOST_CANDIDATES = 2000


@cache
def family(name: str, language: Language = "en") -> Mapping[str, Mapping[str, str]]:
    import tomllib

    return tomllib.loads((CATALOGUE / language / f"{name}.toml").read_text(encoding="utf-8"))


def entry(key: str, language: Language = "en") -> Mapping[str, str]:
    family_name, _, name = key.partition(".")
    return family(family_name, language)[name]


class Phrase(Struct, frozen=True):
    """Words from the catalogue, put together only when they are shown. Phrases may nest."""

    key: str
    arguments: Mapping[str, object]
    field: str = "message"

    def __str__(self) -> str:
        return worded(self, "en")


def worded(words: object, language: Language) -> str:
    """A phrase in some language. Any other words, such as a plugin's, stay as they are."""
    if not isinstance(words, Phrase):
        return str(words)
    arguments = {
        name: worded(value, language) if isinstance(value, Phrase) else value
        for name, value in words.arguments.items()
    }
    template = entry(words.key, language)[words.field]
    if language == "tr":
        # In Turkish a comma is the decimal mark, so thousands are set off by spaces.
        for name in re.findall(r"\{(\w+):,\}", template):
            arguments[f"{name}_grouped"] = format(arguments[name], ",").replace(",", " ")
        template = re.sub(r"\{(\w+):,\}", r"{\1_grouped}", template)
    return template.format_map(arguments)


def locale_language() -> Language:
    """The language of the user's locale, by POSIX's order of variables, or else English."""
    settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    return language_of(next(filter(None, settings), ""))


def language_of(locale: str) -> Language:
    """Our language for a locale's name, such as `tr_TR.UTF-8` or `tr-CY`."""
    return "tr" if re.match(r"tr(?![a-z])", locale, re.IGNORECASE) else "en"


def phrase(key: str, /, **arguments: object) -> Phrase:
    return Phrase(key, arguments)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def suggestion(word: str, known: Iterable[str]) -> Phrase | str:
    """A "did you mean" sentence to open a hint with, or nothing if no name comes close."""
    from difflib import get_close_matches

    by_lowercase = {name.lower(): name for name in islice(known, _MOST_CANDIDATES)}
    close = get_close_matches(word[:100].lower(), by_lowercase, n=1)
    return phrase("common.did-you-mean", name=by_lowercase[close[0]]) if close else ""
