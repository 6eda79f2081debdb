"""Reading the sources that a program imports: from disk, or from an editor's unsaved buffers."""

from collections.abc import Mapping
from functools import cached_property
from os.path import isfile, realpath
from pathlib import Path

from nm_core import Source, Span
from nm_core.diagnostics import error
from nm_core.files import read_source

Overlay = Mapping[Path, str]
"""Texts that stand in for the N/M files at their paths, which need not exist."""


class OverlaidSource(Source):
    """An entry file whose imports see `overlay` before they see the disk."""

    def __init__(self, text: str, path: Path, overlay: Overlay) -> None:
        super().__init__(text, str(path), path)
        self.overlay = overlay


class Reader:
    def __init__(
        self, limit: int, overlay: Overlay | None = None, follows_links: bool = False
    ) -> None:
        self.limit = limit
        self._follows_links = follows_links
        self._unsaved = overlay or {}

    @cached_property
    def _overlay(self) -> Overlay:
        return {real(path): text for path, text in self._unsaved.items()}

    def within(self, folder: Path, path: Path, wanted_at: Span | None) -> Path:
        return path if self._follows_links else confined(path, folder, wanted_at)

    def exists(self, path: Path) -> bool:
        return isfile(path) or self._unsaved_text(path) is not None

    def read(self, path: Path, wanted_at: Span | None) -> Source:
        text = self._unsaved_text(path)
        if text is None:
            return read_source(path, self.limit, wanted_at)
        if len(text.encode(errors="replace")) > self.limit:
            raise error("limit.source-size", wanted_at, name=path, limit=self.limit)
        return Source(text, str(path), path)

    def _unsaved_text(self, path: Path) -> str | None:
        return self._overlay.get(real(path)) if self._overlay else None

    def sources_in(self, folder: Path) -> list[Path]:
        """The N/M files directly in a folder, less the hidden ones that systems leave there."""
        here = real(folder)
        unsaved = (path for path in self._overlay if path.parent == here)
        names = {path.name for path in (*folder.glob("*"), *unsaved) if path.suffix == ".nm"}
        return [folder / name for name in sorted(names) if not name.startswith(".")]


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for the read to report."""
    return Path(realpath(path))


def confined(path: Path, folder: Path, wanted_at: Span | None = None) -> Path:
    """The path, unless a link takes it out of the folder."""
    if not real(path).is_relative_to(real(folder)):
        raise error("package.outside", wanted_at, path=path, folder=folder)
    return path
