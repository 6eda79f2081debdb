"""Diagnostics as data."""

from collections.abc import Iterable, Mapping
from typing import Literal, cast

from msgspec import Struct
from msgspec.structs import replace

from nm_core.diagnostics.wording import (
    Language,
    Phrase,
    clipped,
    entry,
    locale_language,
    phrase,
    worded,
)
from nm_core.ir import Origin
from nm_core.source import Span

Severity = Literal["error", "warning", "note"]

MOST_SHOWN = 100
MOST_CHARACTERS = 2000


class Related(Struct, frozen=True):
    """Another place that explains a diagnostic."""

    words: Phrase | str
    span: Span

    @property
    def message(self) -> str:
        return clipped(str(self.words), MOST_CHARACTERS)


class Diagnostic(Struct, frozen=True):
    """Ours come from `diagnostic()`. A plugin builds its own, with plain strings for words."""

    code: str
    severity: Severity
    words: Phrase | str
    advice: Phrase | str
    span: Span | None = None
    related: tuple[Related, ...] = ()
    data: Mapping[str, object] = {}
    """Further keys for the JSON form, such as a counterexample."""

    @property
    def message(self) -> str:
        return clipped(str(self.words), MOST_CHARACTERS)

    @property
    def hint(self) -> str:
        return clipped(str(self.advice), MOST_CHARACTERS)

    def also(self, words: Phrase | str, span: Span | None) -> "Diagnostic":
        """The same diagnostic with one more related place, unless it shows that place already."""
        if span is None or span == self.span or any(span == seen.span for seen in self.related):
            return self
        return replace(self, related=(*self.related, Related(words, span)))

    def inside(self, origin: Origin | None) -> "Diagnostic":
        """The same diagnostic with the declaration and the call of an instantiation."""
        if origin is None:
            return self
        declared = self.also(phrase("common.declared-here", name=origin.label), origin.span)
        return declared.also(phrase("common.called-here", name=origin.label), origin.called_at)

    def in_language(self, language: Language) -> "Diagnostic":
        """The same diagnostic, with its words fixed in one language."""
        return replace(
            self,
            words=worded(self.words, language),
            advice=worded(self.advice, language),
            related=tuple(Related(worded(r.words, language), r.span) for r in self.related),
        )

    def with_severity(self, severity: Severity) -> "Diagnostic":
        return replace(self, severity=severity)

    def with_data(self, **data: object) -> "Diagnostic":
        return replace(self, data={**self.data, **data})

    def to_json(self) -> dict[str, object]:
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "hint": self.hint,
            **_location(self.span),
            "related": [{"message": r.message, **_location(r.span)} for r in self.related],
            **self.data,
        }


def diagnostic(key: str, span: Span | None = None, /, **arguments: object) -> Diagnostic:
    """The catalogue's diagnostic `family.name`, at a span."""
    row = entry(key)
    severity = cast(Severity, row.get("severity", "error"))
    return Diagnostic(
        row["code"], severity, Phrase(key, arguments), Phrase(key, arguments, "hint"), span
    )


class CompileError(Exception):
    """A refusal. At least one of its diagnostics is an error."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        from nm_core.diagnostics.render import render

        shown = (found for found in self.diagnostics if found.severity != "note")
        return "\n" + "\n\n".join(render(found, language=locale_language()) for found in shown)


def error(key: str, span: Span | None = None, /, **arguments: object) -> CompileError:
    """A `CompileError` that holds one diagnostic from the catalogue."""
    return CompileError(diagnostic(key, span, **arguments))


class DiagnosticLog:
    """Gathers diagnostics: drops repeats, keeps a bounded number, and counts the rest."""

    def __init__(self, diagnostics: Iterable[Diagnostic] = ()) -> None:
        self._kept: dict[Severity, list[Diagnostic]] = {"error": [], "warning": [], "note": []}
        self._order: dict[tuple[str, Span | None, str], Diagnostic] = {}
        self._total = 0
        self.extend(diagnostics)

    def add(self, new: Diagnostic) -> None:
        kept = self._kept[new.severity]
        if len(kept) < MOST_SHOWN:
            if self._order.setdefault((new.code, new.span, new.message), new) is not new:
                return
            kept.append(new)
        self._total += 1

    def extend(self, diagnostics: Iterable[Diagnostic]) -> None:
        for new in diagnostics:
            self.add(new)

    @property
    def has_errors(self) -> bool:
        return bool(self._kept["error"])

    @property
    def shown(self) -> tuple[Diagnostic, ...]:
        """In the order reported. Where not all fit, the gravest stay."""
        gravest = [d for kept in self._kept.values() for d in kept][:MOST_SHOWN]
        chosen = set(map(id, gravest))
        return tuple(d for d in self._order.values() if id(d) in chosen)

    @property
    def omitted(self) -> int:
        return max(self._total - MOST_SHOWN, 0)


def _location(span: Span | None) -> dict[str, object]:
    if span is None:
        return dict.fromkeys(("file", "line", "column", "endLine", "endColumn"))
    end_line, end_column = span.source.position(span.end)
    return {
        "file": span.source.name,
        "line": span.line,
        "column": span.column,
        "endLine": end_line,
        "endColumn": end_column,
    }
