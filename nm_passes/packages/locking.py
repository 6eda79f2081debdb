"""Working out what a project's `nm.lock` should hold."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from nm_core import CompileError, Source
from nm_core.diagnostics import error, suggestion
from nm_core.features import FEATURES
from nm_core.options import Options
from nm_core.profiles import FULL
from nm_passes.packages.package import Package
from nm_passes.packages.resolve import STANDARD_LIBRARY, Resolver, identities_in
from nm_passes.parse.nm import parse_file


def project_packages(options: Options, update: Collection[str] = ()) -> list[Package]:
    """All in `packages/`, and the standard packages that the project's sources import.

    One that differs from the present lock is refused, unless `update` has its `name@version`.
    """
    resolver = Resolver(options)
    root, shelf = options.project.root, resolver.shelf
    if root is None or shelf is None:
        raise error("package.no-workspace")
    standard = set(identities_in(STANDARD_LIBRARY))
    wanted = set(identities_in(shelf))
    for path in _workspace_files(root):
        # A file that cannot be read is for `nm check` to report.
        with suppress(CompileError):
            wanted |= _imports(resolver.reader.read(path, None)) & standard
    found: dict[str, Package] = {}
    pending = sorted(wanted, reverse=True)
    while pending:
        if (identity := pending.pop()) not in found:
            name, _, version = identity.partition("@")
            found[identity] = resolver.read(name, version)
            for source in found[identity].sources:
                pending += sorted(_imports(source) & standard)
    for identity in update:
        if identity not in found:
            raise error(
                "package.not-in-project", name=identity, suggestion=suggestion(identity, found)
            )
    for identity in sorted(found.keys() & (resolver.locked or {}).keys() - set(update)):
        resolver.check_lock(found[identity])
    return [found[identity] for identity in sorted(found)]


def _workspace_files(root: Path) -> Iterator[Path]:
    for folder, children, files in os.walk(root):
        here = Path(folder)
        if here != root and (here == root / "packages" or {"nm.toml", "pyvenv.cfg"} & {*files}):
            children.clear()
            continue
        children[:] = [child for child in children if not child.startswith(".")]
        sources = (here / file for file in files if file.endswith(".nm"))
        yield from filter(os.path.isfile, sources)


def _imports(source: Source) -> set[str]:
    if "@" not in source.text:
        return set()
    file = parse_file(source, frozenset(FEATURES), FULL, lambda _: None)
    return {f"{'.'.join(path.parts)}@{path.version}" for path in file.imports if path.version}
