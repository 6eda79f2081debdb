"""Reading and writing users' files, with diagnostics for what goes wrong."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from nm_core.diagnostics import CompileError, error
from nm_core.source import Source, Span


def read_source(path: Path, limit: int, wanted_at: Span | None = None) -> Source:
    """A UTF-8 file of at most `limit` bytes. `wanted_at` is the line that asks for it, if any."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as failure:
        raise error("file.unreadable", wanted_at, path=path, reason=failure.strerror) from None
    if len(content) > limit:
        raise error("limit.source-size", wanted_at, name=path, limit=limit)
    try:
        source = Source(content.decode(), str(path), path)
    except UnicodeDecodeError as failure:
        raise _not_utf8(path, content, failure.start) from None
    if 0 in content:
        # Valid UTF-8, but only UTF-16 puts such bytes in a text.
        raise _not_utf8(path, content, content.index(0))
    return source


def _not_utf8(path: Path, content: bytes, offset: int) -> CompileError:
    start = len(Source(content[:offset].decode()).text)
    damaged = Source(content.decode(errors="replace"), str(path), path)
    return error("file.not-utf8", Span(damaged, start, start + 1), byte=content[offset])


def write_files(contents: Mapping[Path, str]) -> None:
    """Writes UTF-8 files. None is replaced until all are safely on disk beside their places."""
    with ExitStack() as cleanup:
        drafts = {}
        path = Path()
        try:
            for path, text in contents.items():
                drafts[path] = _draft(path, text, cleanup)
            for path, draft in drafts.items():
                if draft:
                    draft.replace(path.resolve())
        except OSError as failure:
            raise error("file.unwritable", path=path, reason=failure.strerror) from None


def _draft(path: Path, text: str, cleanup: ExitStack) -> Path | None:
    if path.exists() and not path.is_file():
        # A device or a pipe cannot be replaced, only written to.
        path.write_bytes(text.encode())
        return None
    place = path.resolve()
    draft = place.with_name(f".nm-{os.urandom(6).hex()}.tmp")
    with draft.open("xb") as file:
        cleanup.callback(draft.unlink, missing_ok=True)
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())
    if place.exists():
        draft.chmod(place.stat().st_mode)
    return draft
