"""What an operation may use in the child process, and what lasts there between requests."""

import os
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import Meta, field

from nm_core import Compiler, Program, Source
from nm_core.diagnostics import error
from nm_core.files import read_source
from nm_core.options import Settings
from nm_core.profiles import FULL
from nm_passes.packages.reading import OverlaidSource, real
from nm_tools.worker.proof_cache import ProofCache
from nm_tools.worker.protocol import Request

T = TypeVar("T")

_MOST_RECALLED = 64


class FileRequest(Request, frozen=True, kw_only=True):
    """A request about one text."""

    source: Annotated[
        str | None, Meta(description="The text. The default is that of the file at `path`.")
    ] = None
    path: Annotated[
        str | None,
        Meta(description="Where the text is, or would be. nm.toml and imports are found from it."),
    ] = None

    def __post_init__(self) -> None:
        if self.source is None and self.path is None:
            raise self.mistake("server.needs-a-subject")
        if self.path is not None and (not self.path or 0 in os.fsencode(self.path)):
            raise self.mistake("server.needs-a-file-name")


class ProgramRequest(FileRequest, frozen=True, kw_only=True):
    params: Annotated[
        dict[str, float | str | list[float]], Meta(description="Overrides of `param`s, by name.")
    ] = field(default_factory=dict)
    overlay: Annotated[
        dict[str, str], Meta(description="Unsaved texts of imported files, by path.")
    ] = field(default_factory=dict)

    def settings(self) -> Settings:
        return {**super().settings(), "params": self.params}


class Session:
    def __init__(self, root: Path | None = None) -> None:
        self.root = root and real(root)
        """The folder outside which nothing is read, if there is one."""
        self.proofs = ProofCache()
        self.compiler = Compiler(proof_cache=self.proofs)
        self._last: tuple[object, Program] | None = None
        self._recalled: dict[Hashable, Any] = {}

    def attempt(self, request: ProgramRequest) -> Program:
        """The request's program, which is not `ok` if it has errors."""
        self._last = None
        return self.compiler.attempt(self.subject(request), **request.settings())

    def check(self, request: ProgramRequest, subject: Source | None = None) -> Program:
        """Like `attempt`, with the warnings of `nm check`."""
        self._last = None
        program = self.compiler.check(subject or self.subject(request), **request.settings())
        self._last = _identity(request), program
        return program

    def just_checked(self, request: ProgramRequest) -> Program | None:
        """The last program, if `check` made it of the same texts and settings.

        It agrees with the diagnostics that were given, and may be older than the files on disk.
        """
        return self._last[1] if self._last and self._last[0] == _identity(request) else None

    def recall(self, key: Hashable, work: Callable[[], T]) -> T:
        """A small result that `key` determines, worked out only if that was not done lately."""
        found: T = self._recalled.pop(key) if key in self._recalled else work()
        self._recalled[key] = found
        if len(self._recalled) > _MOST_RECALLED:
            del self._recalled[next(iter(self._recalled))]
        return found

    def subject(self, request: FileRequest) -> Source | Path:
        """What to compile. A text with no path can import only the standard library."""
        if request.path is None:
            return Source(request.source or "")
        place, text = self.place(request.path), request.source
        overlay = request.overlay if isinstance(request, ProgramRequest) else {}
        if text is None and not overlay:
            return place
        if text is None:
            text = read_source(place, FULL.source_bytes).text
        return OverlaidSource(text, place, {Path(path): new for path, new in overlay.items()})

    def place(self, path: str) -> Path:
        """The path, unless compiling the file there could read outside the root."""
        place = Path(path)
        if self.root is None:
            return place
        # The compiler keeps imports within the project's folder and its shelf of packages.
        folder = next(
            (f for f in real(place).parents if os.path.isfile(f / "nm.toml")), place.parent
        )
        for needed in (place, folder / "nm.toml", place.parent, folder / "packages"):
            if not real(needed).is_relative_to(self.root):
                raise error("server.outside", path=needed, root=self.root)
        return place


def _identity(request: ProgramRequest) -> object:
    return request.path, request.source, request.overlay, request.settings()
