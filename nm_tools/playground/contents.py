"""What the page offers: features, examples, export formats, and the workspace's files."""

import os
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

import nm_core as nm
from nm_core.diagnostics import diagnostic, error
from nm_core.features import FEATURES
from nm_core.files import read_source
from nm_core.gates import SPELLINGS
from nm_passes.parse.nm import KEYWORDS
from nm_tools.report import Report
from nm_tools.worker import Request, Session
from nm_tools.worker.session import FileRequest

EXAMPLES = Path(__file__).parent / "examples"
MOST_SOURCE_BYTES = 1 << 20

_PATTERNS = ("*.nm", "*.qasm", "*.qasm[23]", "*plan*.json")
_MOST_FILES = 200
_MOST_FOLDERS = 500
_FORMATS = ("qasm3", "qiskit", "cirq", "pennylane")


def contents(request: Request, session: Session) -> Report:
    installed = [exporter.name for exporter in session.compiler.registry.offers(nm.Exporter)]
    gone = diagnostic("playground.unreachable").in_language(request.language)
    fields = {
        # Given now, as the page cannot ask for it when it is needed.
        "unreachable": {"code": gone.code, "message": gone.message, "hint": gone.hint},
        "needs": {name: feature.needs for name, feature in FEATURES.items()},
        "examples": examples(),
        "files": sorted(islice(_files(session.root), _MOST_FILES)) if session.root else [],
        # One that is not installed is still listed, and answers with its install command.
        "formats": list(dict.fromkeys([*_FORMATS, *installed])),
        "gates": list(SPELLINGS),
        "keywords": sorted(KEYWORDS),
    }
    return Report(fields=fields)


def examples() -> list[dict[str, object]]:
    listed = tomllib.loads((EXAMPLES / "index.toml").read_text(encoding="utf-8"))
    return [
        {"file": file, **entry, "source": (EXAMPLES / file).read_text(encoding="utf-8")}
        for file, entry in listed.items()
    ]


def open_file(request: FileRequest, session: Session) -> Report:
    """The text of a program or a plan in the workspace."""
    place = session.place(request.path or "")
    if not _is_openable(place):
        raise error("playground.not-a-program", path=place, patterns=", ".join(_PATTERNS))
    return Report(fields={"source": read_source(place, MOST_SOURCE_BYTES).text})


def _is_openable(path: Path) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in _PATTERNS) and os.path.isfile(path)


def _files(root: Path) -> Iterator[str]:
    """The nearest first, so that a large tree loses only its depths."""
    folders = [root]
    for folder in islice(folders, _MOST_FOLDERS):
        _, inner, names = next(os.walk(folder), ("", [], []))
        for name in sorted(names):
            path = folder / name
            if not name.startswith(".") and _is_openable(path) and not path.is_symlink():
                yield path.relative_to(root).as_posix()
        entered = (folder / name for name in sorted(inner) if not name.startswith((".", "__")))
        folders += [path for path in entered if not os.path.islink(path)]
