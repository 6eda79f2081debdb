"""Parses a whole file."""

from collections.abc import Callable

from nm_core import Diagnostic, Source, Span
from nm_core.diagnostics import diagnostic, phrase
from nm_core.features import GENERIC_ORACLES, ORACLE_ADAPTERS
from nm_core.profiles import Profile
from nm_passes.parse.nm import syntax
from nm_passes.parse.nm.cursor import DEFINITION_KINDS, Mistake
from nm_passes.parse.nm.statements import StatementParser
from nm_passes.parse.nm.syntax import ORACLE_KINDS
from nm_passes.parse.nm.tokens import END, Tokens
from nm_passes.stack import deep_stack


def parse_file(
    source: Source,
    features: frozenset[str],
    profile: Profile,
    report: Callable[[Diagnostic], None],
    tokens: Tokens | None = None,
) -> syntax.File:
    """The tree of a file, with `Broken` nodes where it has mistakes.

    Only a file past a limit raises `CompileError`. A caller that has its `tokens` may lend them.
    """
    with deep_stack():
        return _FileParser(source, features, profile, report, tokens).file()


def parse_expression(
    source: Source, profile: Profile, report: Callable[[Diagnostic], None]
) -> syntax.Expression | None:
    """A text that is one expression, or `None` once its mistake has been reported."""
    parser = _FileParser(source, frozenset(), profile, report)
    try:
        with deep_stack():
            expression = parser.expression()
        if parser.text != END:
            raise parser.unexpected(phrase("syntax.an-operator"))
    except Mistake:
        return None
    return expression


class _FileParser(StatementParser):
    def file(self) -> syntax.File:
        for comment in self.comments[-1:]:
            if comment.text.startswith("/*") and not comment.text[2:].endswith("*/"):
                opening = Span(self.source, comment.start, comment.start + 2)
                self.report(diagnostic("syntax.unclosed-comment", opening))
        declarations: list[syntax.Declaration] = []
        while self.text != END:
            first, start = self.at, self.start
            self.kind, self.generic = "", False
            try:
                declarations.append(self._declaration())
            except Mistake:
                self._skip_declaration(first)
                declarations.append(syntax.Broken(start, self.end))
        imports, comparisons = tuple(self.imports), tuple(self.comparisons)
        return syntax.File(self.source, tuple(declarations), self.comments, imports, comparisons)

    def _skip_declaration(self, first: int) -> None:
        self.skip_statement(first)
        while self.text not in (END, "const", "param", "use") and not self.opens_definition():
            self.skip_statement(self.at)

    def _declaration(self) -> syntax.Declaration:
        start = self.start
        if self.take("module"):
            name = ".".join(self.dotted_name())
            self.end_statement()
            return syntax.ModuleName(start, self.end, name)
        if self.take("use"):
            path = self.import_path()
            self.end_statement()
            return syntax.Use(start, self.end, path)
        if self.text == "test":
            return self._test()
        public = self.take("pub")
        if self.text in ("const", "param"):
            return self.binding(start, public)
        if self.text in DEFINITION_KINDS:
            return self._definition(start, public)
        if self.text == "derive":
            return self._derive(start, public)
        raise self.unexpected(phrase("syntax.a-declaration"))

    def _test(self) -> syntax.Definition:
        start, self.kind = self.start, "test"
        self.at += 1
        title = self.expression({}) if self.text.startswith('"') else None
        if not isinstance(title, syntax.Constant):
            raise self.unexpected(phrase("syntax.a-title"))
        body = self.block()
        name = syntax.Name(title.start, title.end, str(title.value))
        return syntax.Definition(start, body.end, "test", name, body)

    def _definition(self, start: int, public: bool) -> syntax.Definition:
        kind = self.kind = self.text
        if kind not in ("fn", "circuit"):
            self.require(GENERIC_ORACLES, f"`{kind}`", self.here())
        self.at += 1
        name, generics = self.name(), self._generics()
        self.expect("(")
        parameters = self.listed(self._parameter, ")")
        self.expect(")")
        result = self.type_name() if kind in ("fn", "algorithm") and self.take("->") else None
        requires: tuple[syntax.Requirement, ...] = ()
        while kind == "algorithm" and self.take("requires"):
            requires += (self._requirement(),)
            while self.take(","):
                requires += (self._requirement(),)
        implements = self.expression() if kind in ORACLE_KINDS and self.take("implements") else None
        body = self.block()
        return syntax.Definition(
            start,
            body.end,
            kind,
            name,
            body,
            generics,
            parameters,
            result,
            requires,
            implements,
            public,
        )

    def _generics(self) -> tuple[syntax.Name, ...]:
        if self.text != "<":
            return ()
        self.require(GENERIC_ORACLES, phrase("syntax.a-const-parameter"), self.here())
        self.at += 1
        self.generic = True
        generics = self.listed(self._generic, ">")
        self.close_angle()
        return generics

    def _generic(self) -> syntax.Name:
        self.expect("const")
        name = self.name()
        self.expect(":")
        self.expect("Int")
        return name

    def _parameter(self) -> syntax.Parameter:
        start = self.start
        marked = self.peek() != ":" and self.take("oracle")
        name = self.name()
        self.expect(":")
        annotation = self.type_name()
        if marked != annotation.name.endswith("Oracle"):
            span = Span(self.source, start, self.end)
            self.report(diagnostic("oracle.parameter-mark", span, name=name.text))
        return syntax.Parameter(start, self.end, name, annotation)

    def _requirement(self) -> syntax.Requirement:
        promise = self.name()
        self.expect("(")
        oracle = self.name()
        self.expect(")")
        return syntax.Requirement(promise.start, self.end, promise, oracle)

    def _derive(self, start: int, public: bool) -> syntax.Derive:
        self.require(ORACLE_ADAPTERS, "`derive`", self.here())
        self.at += 1
        self.expect("phase_oracle")
        name, generics = self.name(), self._generics()
        self.expect("from")
        self.expect("xor_oracle")
        source = self.reference(self.name())
        self.expect("using")
        carrier = self.type_name()
        self.end_statement()
        return syntax.Derive(start, self.end, name, generics, source, carrier, public)
