"""From a package's name and version to its sources, checked before anyone parses them."""

from collections.abc import Mapping
from functools import cache, cached_property
from os.path import isdir, lexists
from pathlib import Path

from msgspec.structs import replace

from nm_core import CompileError, Source, Span
from nm_core.diagnostics import error, suggestion
from nm_core.options import Options
from nm_core.profiles import FULL
from nm_core.project import Table
from nm_passes.packages.lock import LOCK, read_lock
from nm_passes.packages.package import Facades, Package, is_identity, read_package
from nm_passes.packages.reading import Overlay, Reader, confined

STANDARD_LIBRARY = Path(__file__).parent.parent / "stdlib"
PINS = STANDARD_LIBRARY / "pins.json"
DRIFT = "NM-PACKAGE-006"
"""The code for contents that differ from those locked, pinned or signed under their identity."""

_FACADES: Mapping[str, Facades] = {
    "algorithms.grover_primitives@0.2": {
        facade: {width: f"{facade}{width}" for width in (2, 3, 4, 5)}
        for facade in ("mcz", "diffusion")
    }
}


class Resolver:
    """Finds the packages of one compilation, reading the lock once."""

    def __init__(self, options: Options, overlay: Overlay | None = None) -> None:
        self.project = options.project
        self.reader = Reader(options.profile.source_bytes, overlay)

    def find(self, name: str, version: str, span: Span | None = None) -> Package:
        package = self.read(name, version, span)
        self.check_lock(package, span)
        if self.project.trusted_keys and not package.standard:
            from nm_passes.packages.signatures import verify_package

            verify_package(package, self.project.trusted_keys, span)
        return package

    def read(self, name: str, version: str, span: Span | None = None) -> Package:
        """Like `find`, with no regard to the lock or to signatures."""
        identity = f"{name}@{version}"
        if not is_identity(name, version):
            raise error("package.bad-identity", span, name=identity[:100])
        if isdir(STANDARD_LIBRARY / name / version):
            return _pinned(STANDARD_LIBRARY, name, version)
        if self.shelf and isdir(self.shelf / name / version):
            return _read_from(self.shelf, name, version, self.reader, span)
        others = [other for other in self._present if other.startswith(f"{name}@")]
        close, place = suggestion(identity, others or self._present), f"packages/{name}/{version}/"
        raise error("package.unknown", span, name=identity, suggestion=close, place=place)

    def check_lock(self, package: Package, span: Span | None = None) -> None:
        if self.locked is None:
            return
        name, expected = package.identity, self.locked.get(package.identity)
        # A standard package that the lock does not list is still held to its pin.
        if expected is None and not package.standard:
            raise error("package.not-locked", span, name=name)
        if expected not in (None, package.integrity):
            raise error("package.drift", span, name=name, locked=expected, found=package.integrity)

    @property
    def shelf(self) -> Path | None:
        """The folder of the project's own packages."""
        return self.project.root / "packages" if self.project.root else None

    @cached_property
    def _present(self) -> list[str]:
        return identities_in(STANDARD_LIBRARY) + (identities_in(self.shelf) if self.shelf else [])

    @property
    def locked(self) -> Mapping[str, str] | None:
        """Each integrity in the project's lock, if it has one."""
        if isinstance(self._lock, CompileError):
            raise CompileError(*self._lock.diagnostics)
        return self._lock

    @cached_property
    def _lock(self) -> Mapping[str, str] | CompileError | None:
        root = self.project.root
        try:
            return read_lock(confined(root / LOCK, root)) if root and lexists(root / LOCK) else None
        except CompileError as refusal:
            return refusal


def identities_in(shelf: Path) -> list[str]:
    """The `name@version` of each folder there that an import could name."""
    found = ((path.parent.name, path.name) for path in shelf.glob("*/*") if isdir(path))
    return sorted(f"{name}@{version}" for name, version in found if is_identity(name, version))


@cache
def _pinned(library: Path, name: str, version: str) -> Package:
    """What has matched its pin can be nothing else, so it is read once."""
    package = read_standard(library, name, version)
    if package.integrity != read_lock(PINS).get(package.identity):
        raise error("package.drift-standard", name=package.identity)
    return package


def read_standard(library: Path, name: str, version: str) -> Package:
    """A standard package, not yet compared with its pin."""
    # An installer may link each file to a cache of its own.
    reader = Reader(FULL.source_bytes, follows_links=True)
    package = _read_from(library, name, version, reader, None)
    sources = tuple(
        Source(source.text, f"{package.identity}/{Path(source.name).name}", source.path)
        for source in package.sources
    )
    facades = _FACADES.get(package.identity, {})
    return replace(package, sources=sources, standard=True, facades=facades)


def _read_from(shelf: Path, name: str, version: str, reader: Reader, span: Span | None) -> Package:
    package = read_package(confined(shelf / name / version, shelf, span), reader, span)
    check_place(package, name, version)
    return package


def check_place(package: Package, name: str, version: str) -> None:
    """Refuses a manifest that disagrees with the names of its folders."""
    for key, expected in (("name", name), ("version", version)):
        if (found := getattr(package, key)) != expected:
            place = Table({}, package.manifest).locate(key)
            raise error("package.misplaced", place, key=key, found=found, expected=expected)
