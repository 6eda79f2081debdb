"""What an operation may use in the child process, and what lasts there between requests."""

import os
from collections import OrderedDict
from pathlib import Path
from typing import Annotated

from msgspec import Meta, field

from nm_core import Compiler, Program, Source
from nm_core.diagnostics import error
from nm_core.options import Settings
from nm_core.verdicts import Proof
from nm_passes.packages.reading import OverlaidSource, real
from nm_tools.worker.protocol import Request

_MOST_PROOFS = 4096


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
            raise ValueError("Expected `source` or `path`")
        if self.path is not None and (not self.path or 0 in os.fsencode(self.path)):
            raise ValueError("Expected a file's name - at `$.path`")


class ProgramRequest(FileRequest, frozen=True, kw_only=True):
    params: Annotated[
        dict[str, float | str | list[float]], Meta(description="Overrides of `param`s, by name.")
    ] = field(default_factory=dict)
    overlay: Annotated[
        dict[str, str], Meta(description="Unsaved texts of imported files, by path.")
    ] = field(default_factory=dict)

    def settings(self) -> Settings:
        return {**super().settings(), "params": self.params}


class ProofCache(OrderedDict[str, Proof]):
    """The proofs used most recently, by routine digest."""

    def __setitem__(self, digest: str, proof: Proof) -> None:
        super().__setitem__(digest, proof)
        self.move_to_end(digest)
        if len(self) > _MOST_PROOFS:
            del self[next(iter(self))]


class Session:
    def __init__(self, root: Path | None = None) -> None:
        self.root = root and real(root)
        """The folder outside which nothing is read, if there is one."""
        self.proofs = ProofCache()
        self.compiler = Compiler(proof_cache=self.proofs)
        self.kept: dict[object, object] = {}
        """What one operation leaves for the next. It goes with the process, so is only a cache."""

    def attempt(self, request: ProgramRequest) -> Program:
        """The request's program, which is not `ok` if it has errors."""
        return self.compiler.attempt(self.subject(request), **request.settings())

    def check(self, request: ProgramRequest) -> Program:
        return self.compiler.check(self.subject(request), **request.settings())

    def subject(self, request: FileRequest) -> Source | Path:
        overlay = request.overlay if isinstance(request, ProgramRequest) else {}
        return self.text(request.source, request.path, overlay)

    def text(
        self, source: str | None, path: str | None, overlay: dict[str, str] | None = None
    ) -> Source | Path:
        """What to compile. A text with no path can import only the standard library."""
        if path is None:
            return Source(source or "")
        place = self.place(path)
        if source is None:
            return place
        return OverlaidSource(source, place, {Path(p): t for p, t in (overlay or {}).items()})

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
