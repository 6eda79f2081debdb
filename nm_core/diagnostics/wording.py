"""Looks up the words of a diagnostic in the catalogue.

The key `family.name` is the table `[name]` of `catalogue/en/family.toml`. A diagnostic's table has
`code`, `message` and `hint`, and `severity` unless that is `error`. A phrase's has only `message`.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice
from pathlib import Path

from msgspec import Struct

CATALOGUE = Path(__file__).parent / "catalogue"
_MOST_CANDIDATES = 2000


@cache
def family(name: str) -> Mapping[str, Mapping[str, str]]:
    import tomllib

    return tomllib.loads((CATALOGUE / "en" / f"{name}.toml").read_text(encoding="utf-8"))


def entry(key: str) -> Mapping[str, str]:
    family_name, _, name = key.partition(".")
    return family(family_name)[name]


class Phrase(Struct, frozen=True):
    """Words from the catalogue, put together only when they are shown. Phrases may nest."""

    key: str
    arguments: Mapping[str, object]
    field: str = "message"

    def __str__(self) -> str:
        return entry(self.key)[self.field].format_map(self.arguments)


def phrase(key: str, /, **arguments: object) -> Phrase:
    return Phrase(key, arguments)


def suggestion(word: str, known: Iterable[str]) -> Phrase | str:
    """A "did you mean" sentence to open a hint with, or nothing if no name comes close."""
    from difflib import get_close_matches

    by_lowercase = {name.lower(): name for name in islice(known, _MOST_CANDIDATES)}
    close = get_close_matches(word[:100].lower(), by_lowercase, n=1)
    return phrase("common.did-you-mean", name=by_lowercase[close[0]]) if close else ""
