"""Reading and writing users' files, with diagnostics for what goes wrong."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from os.path import exists, isdir, isfile, realpath
from pathlib import Path

from nm_core.diagnostics import CompileError, error
from nm_core.source import Source, Span

_INPUTS: ContextVar[set[object]] = ContextVar("inputs")


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this, no output may replace a file that has been read."""
    token = _INPUTS.set(set())
    try:
        yield
    finally:
        _INPUTS.reset(token)


def note_input(path: Path) -> None:
    _INPUTS.get(set()).add(_identity(path))


def read_source(path: Path, limit: int, wanted_at: Span | None = None) -> Source:
    """A UTF-8 file of at most `limit` bytes. `wanted_at` is the line that asks for it, if any."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as failure:
        raise error("file.unreadable", wanted_at, path=path, reason=failure.strerror) from None
    note_input(path)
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


def check_outputs(*paths: Path | None) -> None:
    """Refuses an input, another output or an unwritable place, ahead of the work to fill it."""
    used = set(_INPUTS.get(()))
    for path in filter(None, paths):
        if _identity(path) in used and not _is_stream(path):
            raise error("file.would-overwrite", path=path)
        used.add(_identity(path))
        with writing(path):
            _require_writable(path)


def write_files(
    contents: Mapping[Path, str], *, in_place: bool = False, make_folders: bool = False
) -> None:
    """Writes UTF-8 files. None is replaced until all are safely on disk beside their places.

    `in_place` is for files that were read in order to be updated.
    """
    with ExitStack() as cleanup:
        for path in contents if make_folders else ():
            _make_folders(path, cleanup)
        if not in_place:
            check_outputs(*contents)
        drafts = {path: _draft(path, text, cleanup) for path, text in contents.items()}
        for path, draft in drafts.items():
            if draft:
                with writing(path):
                    draft.replace(realpath(path))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusal into a diagnostic that names the path."""
    try:
        yield
    except OSError as failure:
        raise error("file.unwritable", path=path, reason=failure.strerror) from None


def _identity(path: Path) -> object:
    """The same for every name of a file: links, and other cases where the system ignores case."""
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return realpath(path)


def _is_stream(path: Path) -> bool:
    """What can only be written to. `/dev/stdout` may lead to a file that nobody named to us."""
    return exists(path) and (not isfile(path) or str(path.parent) in ("/dev", "/dev/fd"))


def _require_writable(path: Path) -> None:
    if isdir(path):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    # A rename would replace even a read-only file.
    try:
        path.stat()
    except FileNotFoundError:
        path = Path(realpath(path)).parent
        path.stat()
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))


def _make_folders(path: Path, cleanup: ExitStack) -> None:
    for folder in reversed(path.parents):
        if not exists(folder):
            with writing(folder):
                folder.mkdir()
            cleanup.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _draft(path: Path, text: str, cleanup: ExitStack) -> Path | None:
    # Only the name of a file, in a header or a report, can fail to be Unicode.
    content = text.encode(errors="backslashreplace")
    with writing(path):
        _require_writable(path)
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
            return None
        draft = Path(realpath(path)).with_name(f".nm-{os.urandom(6).hex()}.tmp")
        cleanup.callback(draft.unlink, missing_ok=True)
        with draft.open("xb") as file:
            if exists(path):
                draft.chmod(path.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    return draft
