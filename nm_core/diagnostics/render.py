"""A diagnostic as text, with its source lines underlined."""

import unicodedata

from nm_core.diagnostics.model import Diagnostic
from nm_core.diagnostics.wording import Language, phrase, worded
from nm_core.source import Span

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "margin": "34", "strong": "1"}
_WIDEST_LINE = 120


def render(diagnostic: Diagnostic, colour: bool = False, language: Language = "en") -> str:
    def paint(text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

    def label(name: str) -> str:
        return worded(phrase(f"common.{name}"), language)

    diagnostic = diagnostic.in_language(language)
    places = [(diagnostic.span, "^", "")] if diagnostic.span else []
    places += [(related.span, "-", " " + related.message) for related in diagnostic.related]
    margin = max((len(str(span.line)) for span, _, _ in places), default=0)
    gap = " " * margin
    headline, *details = map(printable, diagnostic.message.split("\n"))
    title = paint(f"{label(diagnostic.severity)}[{diagnostic.code}]", diagnostic.severity)
    lines = [f"{title}: {paint(headline, 'strong')}"]
    for span, mark, caption in places:
        text, indent, length = _excerpt(span)
        role = diagnostic.severity if mark == "^" else "margin"
        lines += [
            f"{gap}{paint('-->', 'margin')} {printable(str(span))}",
            f"{paint(f'{span.line:>{margin}} |', 'margin')} {text}".rstrip(),
            f"{gap} {paint('|', 'margin')} {' ' * indent}"
            + paint(mark * length + printable(caption), role),
        ]
    lines += [f"{gap} {paint('=', 'margin')} {detail}" for detail in details]
    lines.append(f"{gap} {paint('=', 'margin')} {label('hint')}: {printable(diagnostic.hint)}")
    return "\n".join(lines)


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def _excerpt(span: Span) -> tuple[str, int, int]:
    """The line of a span, cut to a window if it is long, and the columns to underline."""
    line = span.source.line(span.line)
    start = span.column - 1
    first = max(start - _WIDEST_LINE // 3, 0) if len(line) > _WIDEST_LINE else 0
    window, start = line[first : first + _WIDEST_LINE], start - first
    before = ("…" if first else "") + window[:start]
    marked = window[start : start + span.end - span.start]
    after = window[start + len(marked) :] + ("…" if first + _WIDEST_LINE < len(line) else "")
    before, marked, after = (printable(p.replace("\t", "    ")) for p in (before, marked, after))
    return before + marked + after, _columns(before), max(_columns(marked), 1)


def _columns(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
