"""Gathers the comptime record from a program's syntax."""

from collections.abc import Iterable

from nm_core import Context, Source, Span
from nm_core.ir import Folded
from nm_passes.parse.nm import tokenize
from nm_passes.sidecar.format.comptime import ComptimeSource, Constant, Use, literal
from nm_passes.sidecar.format.names import is_free_name
from nm_passes.sidecar.reading.folding import folded_source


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
