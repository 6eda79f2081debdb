"""Formatting and quick fixes."""

import re
from collections.abc import Iterator, Sequence

from lsprotocol import types

from nm_core import CompileError, Source
from nm_passes.formatting import format_text
from nm_tools.lsp.documents import Document

ENABLE_FEATURE = "nm.enableFeature"


def formatting(document: Document) -> list[types.TextEdit]:
    """One edit, of only the part that changes. A file with a syntax error is left as it is."""
    if not document.is_nm:
        return []
    before = Source(document.text).text
    try:
        after = format_text(before)
    except CompileError:
        return []
    if after == before:
        return []
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    return [_edit(document, head, len(before) - tail, after[head : len(after) - tail])]


def _shared(first: str, second: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def quick_fixes(
    document: Document,
    diagnostics: Sequence[types.Diagnostic],
    place: types.Range,
    can_enable: bool,
) -> Iterator[types.CodeAction]:
    """The fixes of the diagnostics on some lines."""
    for found in diagnostics:
        if found.range.end.line < place.start.line or found.range.start.line > place.end.line:
            continue
        data = found.data or {}
        for fix in (fixes := data.get("fixes", ())):
            edit = _edit(document, fix["start"], fix["end"], fix["text"])
            yield types.CodeAction(
                fix["title"],
                types.CodeActionKind.QuickFix,
                [found],
                is_preferred=len(fixes) == 1,
                edit=types.WorkspaceEdit(changes={document.uri: [edit]}),
            )
        if can_enable and (feature := data.get("feature")):
            title = document.snapshot.words("fix-enable", feature=feature)
            command = types.Command(title, ENABLE_FEATURE, arguments=[feature])
            yield types.CodeAction(title, types.CodeActionKind.QuickFix, [found], command=command)


def _edit(document: Document, start: int, end: int, text: str) -> types.TextEdit:
    line_end = re.search("\r\n?|\n", document.text)
    text = text.replace("\n", line_end[0] if line_end else "\n")
    return types.TextEdit(document.positions.range(start, end), text)
