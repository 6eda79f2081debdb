"""Builds the comptime record from a program's syntax, and checks one by evaluating it again."""

from collections.abc import Iterable, Mapping

from nm_core import CompileError, Context, Source, Span
from nm_core.ir import Folded
from nm_core.profiles import MOST_SHOTS
from nm_passes.monomorphize.interface import fold_integer
from nm_passes.parse.nm import parse_expression, syntax, tokenize
from nm_passes.sidecar.comptime import ComptimeRecord, ComptimeSource, Constant, Use
from nm_passes.sidecar.names import is_free_name
from nm_passes.sidecar.records import inconsistent


def literal(value: int) -> ComptimeSource:
    return ComptimeSource(str(value), value, ())


class Constants:
    """The `Int` constants that `main` can see, and the structural uses that need only those."""

    def __init__(self, context: Context, folded: Iterable[Folded], entry: Source | None) -> None:
        self._context = context
        self.options = context.options
        self._imported = {
            f.name: f.value for f in folded if f.position == "const" and f.span.source is not entry
        }
        self.values: dict[str, int] = {}
        self.declared: list[Constant] = []
        self.uses: dict[Use, None] = {}

    def declare(self, name: str, expression: Span) -> None:
        if is_free_name(name, self.values) and (source := self.source(expression.text)):
            self.values[name] = source.folded_value
            self.declared.append(Constant(name, expression.line, source))

    def source(self, text: str, value: int | None = None) -> ComptimeSource | None:
        """An expression over the constants alone, provided that it has any `value` given."""
        tokens = tokenize(text)
        for name in tokens.texts:
            # What another file exports stands for its value: its expression is that file's affair.
            if name in self._imported and is_free_name(name, self.values):
                self.values[name] = self._imported[name]
                self.declared.append(Constant(name, 0, literal(self._imported[name])))
        plain = " ".join(tokens.texts[:-1]) if tokens.comments or "\n" in text else text
        found = folded_source(plain, self.values, self._context)
        return found if found and value in (None, found.folded_value) else None

    def sized(self, position: str, span: Span, value: int | None = None) -> ComptimeSource | None:
        """Records the expression at a span, if it can stand in the reprinted source."""
        if source := self.source(span.text, value):
            self.uses[Use(position, span.line, source)] = None
        return source


def folded_source(text: str, values: Mapping[str, int], outer: Context) -> ComptimeSource | None:
    if tokenize(text).comments or not text.isprintable():
        return None
    source, context = Source(text), Context(outer.options, outer.registry)
    if (expression := _parsed(source, context)) is None:
        return None
    names = [node.text for node in syntax.descendants(expression) if type(node) is syntax.Name]
    known = {name: values[name] for name in names if name in values}
    value = fold_integer(expression, source, known, context)
    if value is None or context.log.has_errors:
        return None
    return ComptimeSource(text, value, tuple(dict.fromkeys(names)))


def _parsed(source: Source, context: Context) -> syntax.Expression | None:
    try:
        return parse_expression(source, context.options.profile, context.report)
    except CompileError:
        return None


def check_record(record: ComptimeRecord, context: Context) -> None:
    values: dict[str, int] = {}
    for constant in record.constants:
        _check_source(constant.source, constant.line, values, context)
        values[constant.name] = constant.source.folded_value
    profile = context.options.profile
    budgets = {
        **dict.fromkeys(("qreg", "BitVec"), profile.register_width),
        "vector-param": profile.angle_array,
        "collect": profile.collect_rows,
        "sample": 2**profile.integer_bits if profile.sample_cap else MOST_SHOTS,
    }
    for use in record.uses:
        _check_source(use.source, use.line, values, context)
        if use.position in budgets and not 0 < use.source.folded_value <= budgets[use.position]:
            raise inconsistent("over-budget", line=use.line, position=use.position)


def _check_source(
    source: ComptimeSource, line: int, values: Mapping[str, int], context: Context
) -> None:
    if folded_source(source.source_expression, values, context) != source:
        raise inconsistent("wrong-fold", line=line)
