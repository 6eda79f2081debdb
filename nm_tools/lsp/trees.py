"""Syntax trees, kept for as long as their texts do not change."""

from pathlib import Path

from nm_core import Source
from nm_core.features import FEATURES
from nm_core.profiles import FULL
from nm_passes.parse.nm import parse_file, syntax

_MOST_CHARACTERS = 1 << 23
"""Of all the texts. A tree takes some forty bytes for each."""


class Trees:
    def __init__(self) -> None:
        self._kept: dict[tuple[str, Path | None], syntax.File] = {}
        """The one used last is last."""
        self._characters = 0

    def parse(self, source: Source, *_: object) -> syntax.File:
        """Names mean the same whatever is switched on, and the worker reports the mistakes."""
        key = source.name, source.path
        if file := self._kept.pop(key, None):
            self._characters -= len(file.source.text)
        if file is None or file.source.text != source.text:
            # A plain copy, as the source may hold on to the texts of all open documents.
            plain = Source(source.text, *key)
            file = parse_file(plain, frozenset(FEATURES), FULL, lambda _: None)
        while self._kept and self._characters > _MOST_CHARACTERS:
            self._characters -= len(self._kept.pop(next(iter(self._kept))).source.text)
        self._kept[key] = file
        self._characters += len(source.text)
        return file
