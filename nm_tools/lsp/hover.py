"""Hover: a declaration as it is written, above what compiling has found out about it."""

import re
from collections.abc import Sequence

from lsprotocol import types

from nm_core.gates import SPELLINGS
from nm_passes.names import Declaration
from nm_tools.lsp.documents import Document
from nm_tools.lsp.outline import heading
from nm_tools.lsp.vocabulary import gate_signature

_LONGEST_QUOTE = 2000


def hover(document: Document, offset: int, paragraphs: Sequence[str]) -> types.Hover | None:
    parts, place = list(paragraphs), None
    if found := document.names.at(offset):
        name, declaration = found
        parts.insert(0, _fenced(_comments_above(declaration) + heading(declaration)))
        place = document.positions.range(name.start, name.end)
    elif (word := _word_at(document.source.text, offset)) in SPELLINGS:
        parts = [_fenced(gate_signature(word))]
    if not parts:
        return None
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(parts)), place)


def _word_at(text: str, offset: int) -> str:
    start = max(offset - 20, 0)
    words = re.finditer(r"\w+(?=\s*\()", text[start : offset + 20])
    return next((word[0] for word in words if word.start() <= offset - start <= word.end()), "")


def _comments_above(declaration: Declaration) -> str:
    if declaration.scope is not None:
        return ""
    source, comments = declaration.source, ""
    for number in range(source.position(declaration.node.start)[0] - 1, 0, -1):
        line = source.line(number).strip()
        if not line.startswith("//") or len(comments) > _LONGEST_QUOTE // 2:
            break
        comments = f"{line}\n{comments}"
    return comments


def _fenced(code: str) -> str:
    """Code in a fence that nothing in it can close."""
    code = code[:_LONGEST_QUOTE] + "…" * (len(code) > _LONGEST_QUOTE)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}nm\n{code}\n{fence}"
