"""Parses an entry file and all that it imports."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct

from nm_core import CompileError, Context, Diagnostic, Source, Span
from nm_core.diagnostics import diagnostic, error
from nm_core.features import FEATURES
from nm_core.profiles import Profile
from nm_passes.packages.package import Package
from nm_passes.packages.reading import OverlaidSource, Overlay, confined, real
from nm_passes.packages.resolve import DRIFT, Resolver
from nm_passes.parse.nm import parse_file, syntax
from nm_passes.stack import deep_stack

Parse = Callable[[Source, frozenset[str], Profile, Callable[[Diagnostic], None]], syntax.File]


class Unit(Struct, frozen=True, eq=False):
    """One namespace: a file of the workspace, or all the files of a package."""

    name: str
    files: tuple[syntax.File, ...]
    imports: "Mapping[str, Unit]"
    """By the import path as it prints."""
    package: Package | None = None


class Workspace(Struct, frozen=True):
    units: tuple[Unit, ...]
    """Each after those that it imports, so the entry file is last."""

    @property
    def entry(self) -> Unit:
        return self.units[-1]

    @property
    def packages(self) -> tuple[Package, ...]:
        return tuple(unit.package for unit in self.units if unit.package)


class PackageSource(Source):
    """An entry file that imports one package, wherever that lies and whoever has signed it."""

    def __init__(self, package: Package, root: Path) -> None:
        super().__init__(f"use package.{package.identity};", package.identity, root / "nm.toml")
        self.package = package


def load_workspace(source: Source, context: Context, parse: Parse = parse_file) -> Workspace:
    """An editor gives a `parse` that keeps its trees."""
    loader = _Loader(context, source.overlay if isinstance(source, OverlaidSource) else {}, parse)
    with deep_stack():
        if isinstance(source, PackageSource):
            given = source.package
            loader.load(f"package.{given.identity}", given.name, given.sources, given)
        loader.load(real(source.path) if source.path else source.name, "", (source,), None)
    return Workspace(tuple(loader.units.values()))


class _Loader:
    def __init__(self, context: Context, overlay: Overlay, parse: Parse) -> None:
        self._parse = parse
        self._resolver = Resolver(context.options, overlay)
        self._context = context
        self._options = context.options
        self.units: dict[Path | str, Unit] = {}
        self._open: dict[Path | str, str] = {}
        self._refused: dict[str, tuple[Diagnostic, ...]] = {}

    def load(
        self, key: Path | str, name: str, sources: tuple[Source, ...], package: Package | None
    ) -> Unit:
        report = self._context.report
        files = tuple(self._parsed(source, package) for source in sources)
        self._open[key] = package.identity if package else name or sources[0].name
        imports = {}
        for file in files:
            for path in file.imports:
                try:
                    imports[str(path)] = self._import(path, file.source, package)
                except CompileError as refusal:
                    if refusal.diagnostics[0].code == DRIFT and _feeds_adapter(path, files):
                        span = Span(file.source, path.start, path.end)
                        report(diagnostic("adapter.package-drift", span))
                    report(*refusal.diagnostics)
        del self._open[key]
        declared = [d.name for d in files[0].declarations if isinstance(d, syntax.ModuleName)]
        name = declared[0] if declared and not package else name
        self.units[key] = Unit(name, files, imports, package)
        return self.units[key]

    def _parsed(self, source: Source, package: Package | None) -> syntax.File:
        options, report = self._options, self._context.report
        if not (package and package.standard):
            return self._parse(source, options.features, options.profile, report)
        file, diagnostics = _parse_standard(source, options.profile)
        report(*diagnostics)
        return file

    def _import(self, path: syntax.ImportPath, source: Source, importer: Package | None) -> Unit:
        span, name = Span(source, path.start, path.end), ".".join(path.parts)
        root = self._options.project.root
        if path.version:
            key: Path | str = str(path)
        elif importer:
            raise error("package.workspace-in-package", span)
        elif root is None:
            raise error("package.no-workspace", span)
        else:
            file = confined(root.joinpath(*path.parts).with_suffix(".nm"), root, span)
            key = real(file)
        if key in self.units:
            return self.units[key]
        if key in self._open:
            chain = list(self._open.values())[list(self._open).index(key) :]
            raise error("package.cycle", span, cycle=" -> ".join([*chain, chain[0]]))
        if len(self._open) > self._options.profile.depth:
            raise error("limit.nesting", span, limit=self._options.profile.depth)
        if path.version:
            package = self._package(name, path.version, span)
            return self.load(key, name, package.sources, package)
        if not self._resolver.reader.exists(file):
            raise error("package.no-file", span, path=file)
        return self.load(key, name, (self._resolver.reader.read(file, span),), None)

    def _package(self, name: str, version: str, span: Span) -> Package:
        """One that is refused is read and reported once, however often it is imported."""
        identity = f"{name}@{version}"
        if identity in self._refused:
            raise CompileError(*self._refused[identity])
        try:
            return self._resolver.find(name, version, span)
        except CompileError as refusal:
            self._refused[identity] = refusal.diagnostics
            raise


@cache
def _parse_standard(source: Source, profile: Profile) -> tuple[syntax.File, list[Diagnostic]]:
    """Once, as it takes longer than a small program does to compile."""
    diagnostics: list[Diagnostic] = []
    # The library is written with every feature; what a program uses of it is gated.
    return parse_file(source, frozenset(FEATURES), profile, diagnostics.append), diagnostics


def _feeds_adapter(path: syntax.ImportPath, files: tuple[syntax.File, ...]) -> bool:
    """Whether a `derive` may take its oracle from an import, judged without reading that."""
    nodes = [node for file in files for node in file.declarations]
    local = {node.name.text for node in nodes if isinstance(node, syntax.Definition)}
    is_used = any(isinstance(node, syntax.Use) and str(node.path) == str(path) for node in nodes)
    for source in (node.source for node in nodes if isinstance(node, syntax.Derive)):
        name, home = (
            (source, None) if isinstance(source, syntax.Name) else (source.name, source.package)
        )
        if str(home) == str(path) if home else is_used and name.text not in local:
            return True
    return False
