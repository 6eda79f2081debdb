"""The N/M files that some arguments name."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from nm_core.diagnostics import error
from nm_core.files import note_input


def source_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for its `.nm` files, less hidden ones and packages."""
    found: dict[str, Path] = {}
    for path in paths:
        if path.suffix.lower().startswith(".qasm"):
            raise error("tool.not-nm", path=path)
        files = sorted(files_below(path, _refuse)) if os.path.isdir(path) else [path]
        if not files:
            raise error("tool.no-sources", path=path)
        for file in files:
            note_input(file)
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _refuse(failure: OSError) -> None:
    """A folder passed over in silence would let its tests pass unrun."""
    raise error("file.unreadable", path=failure.filename, reason=failure.strerror)


def files_below(top: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """Without `on_error`, a folder that cannot be read is passed over."""
    for folder, folders, names in os.walk(top, onerror=on_error):
        # A lockfile pins the bytes of `packages`, and `site-packages` holds our own library.
        folders[:] = [f for f in folders if f[0] != "." and f not in ("packages", "site-packages")]
        yield from (
            Path(folder, name) for name in names if name[-3:].lower() == ".nm" and name[0] != "."
        )
