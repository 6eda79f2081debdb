"""What each diagnostic code means, from the catalogue and the examples that ship with it."""

import re
from collections.abc import Mapping
from string import Formatter

from msgspec import Struct

from nm_core.diagnostics import error, suggestion
from nm_core.diagnostics.wording import CATALOGUE, Language, family
from nm_passes.explaining.examples import Example, examples_of

_CODE = re.compile(r"(?:NM-)?([A-Z]+)-([0-9]{1,3})", re.IGNORECASE)
# These hold whole sentences or lines, which only a particular case can supply.
_ASIDES = re.compile(r"\{(suggestion|close|details)\}|\n\{\w+\}$")


class Meaning(Struct, frozen=True):
    """One message of a code. What varies from case to case stands in angle brackets."""

    severity: str
    message: str
    hint: str


class CodeAccount(Struct, frozen=True):
    code: str
    meanings: list[Meaning]
    examples: list[Example]


def as_code(text: str) -> str | None:
    """A code in its usual spelling, if the text has the shape of one, as `oracle-7` has."""
    shape = _CODE.fullmatch(text.strip().strip("[]"))
    return f"NM-{shape[1].upper()}-{shape[2]:0>3}" if shape else None


def all_meanings(language: Language = "en") -> dict[str, list[Meaning]]:
    """Every code of the catalogue, in order."""
    found: dict[str, list[Meaning]] = {}
    for path in sorted((CATALOGUE / "en").glob("*.toml")):
        for name, row in family(path.stem).items():
            if "code" in row:
                words = {**row, **family(path.stem, language)[name]}
                found.setdefault(row["code"], []).append(_meaning(words))
    return dict(sorted(found.items()))


def explain_code(text: str, language: Language = "en") -> CodeAccount:
    """Raises `CompileError` for a code that the catalogue lacks."""
    code, meanings = as_code(text) or text, all_meanings(language)
    if code not in meanings:
        raise error("tool.unknown-code", name=code, suggestion=suggestion(code, meanings))
    return CodeAccount(code, meanings[code], examples_of(code, language))


def _meaning(row: Mapping[str, str]) -> Meaning:
    return Meaning(row.get("severity", "error"), _general(row["message"]), _general(row["hint"]))


def _general(template: str) -> str:
    pieces = Formatter().parse(_ASIDES.sub("", template))
    return "".join(text + (f"<{field}>" if field else "") for text, field, _, _ in pieces)
