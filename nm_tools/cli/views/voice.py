"""The catalogue's words, for the views that are translated."""

from nm_core.diagnostics.wording import Language, phrase, worded


class Voice:
    def __init__(self, language: Language) -> None:
        self.language = language

    def __call__(self, key: str, /, **arguments: object) -> str:
        return worded(phrase(key, **arguments), self.language)

    def number(self, number: int) -> str:
        return self("common.number", number=number)

    def columns(self, key: str) -> list[str]:
        """The titles of a table, which the catalogue parts with bars."""
        return self(key).split("|")
