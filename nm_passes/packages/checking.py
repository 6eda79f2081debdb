"""Checking a package as its author would before sharing it."""

from os.path import abspath, isdir
from pathlib import Path
from typing import Unpack

from nm_core import Compiler, Program
from nm_core.diagnostics import error
from nm_core.options import Options, Settings, resolve_options
from nm_passes.packages.package import MANIFEST, Package, read_package
from nm_passes.packages.reading import Reader
from nm_passes.packages.resolve import STANDARD_LIBRARY, Resolver, check_place
from nm_passes.packages.workspace import PackageSource


def options_at(folder: Path, **settings: Unpack[Settings]) -> Options:
    """The options of the project that a folder is in."""
    if not isdir(folder):
        raise error("package.no-folder", path=folder)
    return resolve_options(folder / MANIFEST, **settings)


def open_package(place: Path, **settings: Unpack[Settings]) -> tuple[Package, Options]:
    """The package of a folder or manifest, and the options of the project around it.

    It need not be in that project's lock, but may not differ from an entry there.
    """
    folder = place.parent if place.name == MANIFEST else place
    options = options_at(folder, **settings)
    package = read_package(folder, Reader(options.profile.source_bytes))
    if isdir(STANDARD_LIBRARY / package.name / package.version):
        raise error("package.standard-name", name=package.identity)
    whole = Path(abspath(folder))
    if whole.parent.parent.name == "packages":
        check_place(package, whole.parent.name, whole.name)
        options = options_at(whole.parents[2], **settings)
    resolver = Resolver(options)
    if package.identity in (resolver.locked or {}):
        resolver.check_lock(package)
    return package, options


def check_package(place: Path, **settings: Unpack[Settings]) -> tuple[Package, Program]:
    """Compiles a package's files, which proves those of its oracles that are not generic."""
    package, options = open_package(place, **settings)
    source = PackageSource(package, options.project.root or place)
    return package, Compiler().attempt(source, **settings)
