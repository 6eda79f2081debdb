"""What to compile for an open document, and where that document is in the result."""

from os.path import isfile
from pathlib import Path

from msgspec.structs import replace

from nm_core import Source
from nm_core.profiles import FULL
from nm_passes.packages.package import MANIFEST, read_package
from nm_passes.packages.reading import OverlaidSource, Overlay, Reader, real
from nm_passes.packages.resolve import STANDARD_LIBRARY
from nm_passes.packages.workspace import PackageSource, Unit, Workspace
from nm_passes.parse.nm import syntax


def entry_for(text: str, path: Path | None, overlay: Overlay) -> Source:
    """A package's file is compiled with the rest of its package, as `nm package check` does."""
    if path is None:
        return Source(text)
    if not is_packaged(path):
        return OverlaidSource(text, path, overlay)
    folder, standard = path.parent, is_standard(path)
    package = read_package(folder, Reader(FULL.source_bytes, {**overlay, path: text}, standard))
    root = folder.parents[2] if folder.parent.parent.name == "packages" else folder
    return PackageSource(replace(package, standard=standard), root)


def is_packaged(path: Path) -> bool:
    return path.suffix == ".nm" and isfile(path.parent / MANIFEST)


def is_standard(path: Path) -> bool:
    return real(path.parent).is_relative_to(real(STANDARD_LIBRARY))


def file_in(workspace: Workspace, path: Path | None) -> tuple[syntax.File, Unit] | None:
    files = ((file, unit) for unit in reversed(workspace.units) for file in unit.files)
    return next(((file, unit) for file, unit in files if file.source.path == path), None)
