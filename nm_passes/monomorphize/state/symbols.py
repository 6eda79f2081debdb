"""The names that a unit declares and imports."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from msgspec import Struct

from nm_core import CompileError, Diagnostic, Source, Span, ir
from nm_core.diagnostics import diagnostic, error, phrase
from nm_core.gates import SPELLINGS
from nm_passes.monomorphize.state.values import Value
from nm_passes.packages.workspace import Unit
from nm_passes.parse.nm import syntax

Declared = syntax.Binding | syntax.Definition | syntax.Derive


class Symbol(Struct, frozen=True, eq=False):
    node: Declared
    namespace: "Namespace"
    source: Source

    @property
    def name(self) -> str:
        return self.node.name.text

    @property
    def span(self) -> Span:
        return Span(self.source, self.node.name.start, self.node.name.end)

    @property
    def kind(self) -> str:
        return "derive" if isinstance(self.node, syntax.Derive) else self.node.kind

    def origin(self, arguments: tuple[int, ...] = (), called_at: Span | None = None) -> ir.Origin:
        unit = self.namespace.unit
        named: tuple[tuple[str, int], ...] = ()
        if arguments and not isinstance(self.node, syntax.Binding):
            named = tuple(zip([name.text for name in self.node.generics], arguments, strict=False))
        package = unit.package.identity if unit.package else ""
        return ir.Origin(self.name, self.kind, unit.name, package, named, self.span, called_at)


class Facade(Struct, frozen=True):
    """A generic name that selects a concrete export by its one const argument."""

    name: str
    exports: Mapping[int, str]
    namespace: "Namespace"


class Namespace:
    def __init__(
        self, unit: Unit, built: Mapping[Unit, "Namespace"], report: Callable[[Diagnostic], None]
    ) -> None:
        self.unit = unit
        self.imports = {path: built[imported] for path, imported in unit.imports.items()}
        self.symbols: dict[str, Symbol] = {}
        self.tests: dict[str, Symbol] = {}
        self.values: dict[str, Value] = {}
        """Its constants and parameters, once evaluated."""
        self.hidden_gates: set[str] = set()
        self._used: dict[Namespace, None] = {}
        self.facades = unit.package.facades if unit.package else {}
        self.is_standard = bool(unit.package and unit.package.standard)
        for file in unit.files:
            _check_one_module_name(file, report)
            for node in file.declarations:
                if isinstance(node, syntax.Use):
                    self._used[self.imports[str(node.path)]] = None
                elif isinstance(node, Declared):
                    self._declare(Symbol(node, self, file.source), report)

    def _declare(self, symbol: Symbol, report: Callable[[Diagnostic], None]) -> None:
        table = self.tests if symbol.kind == "test" else self.symbols
        first = table.setdefault(symbol.name, symbol)
        if first is not symbol:
            twice = diagnostic("name.duplicate", symbol.span, name=symbol.name)
            report(twice.also(phrase("common.declared-here", name=symbol.name), first.span))
        elif symbol.name in SPELLINGS and symbol.kind not in ("const", "param", "test"):
            self.hidden_gates.add(symbol.name)
            if symbol.node.public:
                report(diagnostic("name.gate", symbol.span, name=symbol.name))

    def export(self, name: str) -> Symbol | Facade | None:
        if name in self.facades:
            return Facade(name, self.facades[name], self)
        symbol = self.symbols.get(name)
        return symbol if symbol and symbol.node.public else None

    def find(self, name: str, span: Span) -> Symbol | Facade | None:
        """A name of its own, or else the one imported. Private and ambiguous names raise."""
        if name in self.symbols:
            return self.symbols[name]
        homes = self._homes.get(name, ())
        found = {used: export for used in homes if (export := used.export(name))}
        if len(found) > 1:
            first, second = (used.title for used in list(found)[:2])
            raise error("name.ambiguous", span, name=name, first=first, second=second)
        if found:
            return next(iter(found.values()))
        for used in homes:
            if not used.is_standard:
                raise used.privacy_error(name, span)
        return None

    @cached_property
    def _homes(self) -> dict[str, list["Namespace"]]:
        """For each name that the units in use declare, public or not, those that do."""
        homes: dict[str, list[Namespace]] = {}
        for used in self._used:
            for name in {**used.symbols, **used.facades}:
                homes.setdefault(name, []).append(used)
        return homes

    def privacy_error(self, name: str, span: Span) -> CompileError:
        private = diagnostic("name.private", span, name=name, unit=self.title)
        return CompileError(private.inside(self.symbols[name].origin()))

    @property
    def title(self) -> str:
        return self.unit.package.identity if self.unit.package else self.unit.name

    def visible(self) -> Iterator[str]:
        yield from self.symbols
        for name, homes in self._homes.items():
            if any(used.export(name) for used in homes):
                yield name


def _check_one_module_name(file: syntax.File, report: Callable[[Diagnostic], None]) -> None:
    names = (node for node in file.declarations if type(node) is syntax.ModuleName)
    spans = [Span(file.source, node.start, node.end) for node in names]
    for span in spans[1:]:
        twice = diagnostic("name.duplicate", span, name="module")
        report(twice.also(phrase("common.declared-here", name="module"), spans[0]))
