"""From a package's name and version to its sources."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from nm_core import Source, Span
from nm_core.diagnostics import error, suggestion
from nm_core.options import Options

STANDARD_LIBRARY = Path(__file__).parent.parent / "stdlib"

Facades = Mapping[str, Mapping[int, str]]

_FACADES: Mapping[str, Facades] = {
    "algorithms.grover_primitives@0.2": {
        facade: {width: f"{facade}{width}" for width in (2, 3, 4, 5)}
        for facade in ("mcz", "diffusion")
    }
}


class Package(Struct, frozen=True):
    name: str
    version: str
    sources: tuple[Source, ...]
    standard: bool = False
    facades: Facades = {}
    """Generic names that stand, for each listed const argument, for a concrete export."""

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.version}"


def find_package(name: str, version: str, span: Span | None, options: Options) -> Package:
    identity, folder = f"{name}@{version}", STANDARD_LIBRARY / name / version
    known = [f"{path.parent.name}@{path.name}" for path in STANDARD_LIBRARY.glob("*/*")]
    if identity not in known:
        raise error("package.unknown", span, name=identity, suggestion=suggestion(identity, known))
    sources = tuple(
        Source(path.read_text(encoding="utf-8"), f"{identity}/{path.name}", path)
        for path in sorted(folder.glob("*.nm"))
    )
    return Package(name, version, sources, standard=True, facades=_FACADES.get(identity, {}))
