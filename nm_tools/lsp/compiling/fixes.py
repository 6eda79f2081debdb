"""The edits that a diagnostic's hint spells out."""

from collections.abc import Iterator

from nm_core import Diagnostic, Span
from nm_core.diagnostics import Phrase, phrase
from nm_core.diagnostics.wording import Language, worded
from nm_passes.parse.nm import canonical, tokenize

Edit = tuple[int, int, str]


def with_fixes(found: Diagnostic, language: Language) -> Diagnostic:
    """Adds `fixes`, as offsets into the diagnostic's own file, or the `feature` that is off."""
    if not isinstance(words := found.words, Phrase) or found.span is None:
        return found
    if words.key.endswith(".feature-off"):
        return found.with_data(feature=words.arguments["feature"])
    fixes = [
        {
            "title": worded(_title(start, end, text), language),
            "start": start,
            "end": end,
            "text": text,
        }
        for start, end, text in _edits(found, words, found.span)
    ]
    return found.with_data(fixes=fixes) if fixes else found


def _edits(found: Diagnostic, words: Phrase, span: Span) -> Iterator[Edit]:
    close = words.arguments.get("suggestion")
    if isinstance(fix := found.data.get("fix"), dict):
        yield fix["start"], fix["end"], fix["text"]
    elif words.key == "syntax.semicolon":
        yield span.end, span.end, ";"
    elif words.key == "syntax.ambiguous-range":
        for operator in "..<", "..=":
            yield span.start, span.end, operator.join(map(str, words.arguments.values()))
    elif isinstance(close, Phrase):
        wrong = str(words.arguments.get("name"))
        yield from _respelling(span, wrong, str(close.arguments["name"]))


def _respelling(span: Span, wrong: str, right: str) -> Iterator[Edit]:
    if span.text.endswith(wrong):
        yield span.end - len(wrong), span.end, right
        return
    tokens = tokenize(span.text)
    for text, offset in zip(tokens.texts, tokens.starts, strict=True):
        if canonical(text) == wrong:
            yield span.start + offset, span.start + offset + len(text), right
            return


def _title(start: int, end: int, text: str) -> Phrase:
    key = "add" if start == end else "write" if text else "remove"
    return phrase(f"server.fix-{key}", text=" ".join(text.split()))
