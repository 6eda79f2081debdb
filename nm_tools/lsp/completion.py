"""What could be typed at a place."""

import re
from collections.abc import Iterable, Iterator

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from nm_core import Promise
from nm_core.gates import SPELLINGS
from nm_passes.names import Declaration
from nm_passes.packages.resolve import STANDARD_LIBRARY, identities_in
from nm_passes.parse.nm import syntax, tokenize
from nm_tools.lsp import vocabulary
from nm_tools.lsp.documents import Document
from nm_tools.lsp.outline import heading
from nm_tools.lsp.references import files_in

_KINDS = {
    "const": Kind.Constant,
    "param": Kind.Constant,
    "generic": Kind.TypeParameter,
    **dict.fromkeys(("let", "loop", "parameter"), Kind.Variable),
}
_IMPORT = re.compile(r"\buse\s+([\w.@]*)$")
_CLOSED_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_LONGEST_DETAIL = 200


def complete(document: Document, offset: int) -> list[types.CompletionItem]:
    text = document.source.text
    nodes = document.names.file.declarations
    node = next((node for node in reversed(nodes) if node.start < offset), None)
    start = node.start if node else 0
    tokens = tokenize(text[start:offset])
    words, before = tokens.texts[:-1], text[start:offset]
    if _is_in_prose(before, words, [comment.text for comment in tokens.comments]):
        return []
    if typed := _IMPORT.search(before):
        return list(_imports(document, document.positions.range(start + typed.start(1), offset)))
    if words and words[-1].isidentifier() and before.endswith(words[-1]):
        words.pop()
    depth = words.count("{") - words.count("}")
    if depth <= 0 and (not words or words[-1] in (";", "}", "pub")):
        return list(_words(vocabulary.DECLARING, Kind.Keyword))
    # An unclosed block ends at its last token, which may be short of the cursor.
    inside = min(offset, node.end) if node else offset
    visible = document.names.visible(inside - 1) | document.names.visible(inside)
    if words[-2:] == ["oracle", ":"] or words[-2:] == ["from", "xor_oracle"]:
        return [_item(found) for found in visible.values() if _is_oracle(found)]
    if words[-1] == "requires":
        promises = document.snapshot.registry.offers(Promise)
        return list(_words((promise.name for promise in promises), Kind.Function))
    if words[-1] == "->" or (words[-1] == ":" and (depth <= 0 or words[-3] in ("let", "const"))):
        return list(_words(vocabulary.TYPES, Kind.Class))
    items = [*map(_item, visible.values()), *_words(["PI"], Kind.Constant)]
    if isinstance(node, syntax.Broken):
        items += _words(_declared_in(words).difference(visible), Kind.Variable)
    if depth <= 0:
        return [*items, *_words(vocabulary.IN_HEADERS, Kind.Keyword)]
    callable_ = _words(vocabulary.FUNCTIONS.difference(visible), Kind.Function)
    return [*items, *callable_, *_words({*vocabulary.IN_BODIES, *vocabulary.LABELS}, Kind.Keyword)]


def _is_in_prose(before: str, words: list[str], comments: list[str]) -> bool:
    if comments and before.endswith(last := comments[-1]):
        return last.startswith("//") or not last[2:].endswith("*/")
    last = words[-1] if words else ""
    return last.startswith('"') and before.endswith(last) and not _CLOSED_STRING.fullmatch(last)


def _declared_in(words: list[str]) -> set[str]:
    """The names of a definition whose header is too broken to have a tree."""
    triples = zip(["", *words], words, [*words[1:], ""], strict=False)
    return {
        word
        for previous, word, following in triples
        if word.isidentifier() and (following == ":" or previous in ("let", "for"))
    }.difference(vocabulary.LABELS)


def _is_oracle(found: Declaration) -> bool:
    if isinstance(found.node, syntax.Parameter):
        return found.node.type.name.endswith("Oracle")
    return found.kind in (*syntax.ORACLE_KINDS, "derive")


def _item(found: Declaration) -> types.CompletionItem:
    return types.CompletionItem(
        found.name.text,
        kind=_KINDS.get(found.kind, Kind.Function),
        detail=" ".join(heading(found)[:_LONGEST_DETAIL].split()),
        sort_text=f"{int(found.scope is None)}{found.name.text}",
    )


def _words(words: Iterable[str], kind: Kind) -> Iterator[types.CompletionItem]:
    for word in sorted(words):
        detail = vocabulary.gate_signature(word) if word in SPELLINGS else None
        yield types.CompletionItem(word, kind=kind, detail=detail, sort_text=f"2{word}")


def _imports(document: Document, typed: types.Range) -> Iterator[types.CompletionItem]:
    root = document.root
    shelves = [STANDARD_LIBRARY, *([root / "packages"] if root else [])]
    paths = [f"package.{identity}" for shelf in shelves for identity in identities_in(shelf)]
    for file in files_in(root) if root else ():
        parts = file.relative_to(root or "").with_suffix("").parts
        if all(map(str.isidentifier, parts)) and document.snapshot.at(file) is not document:
            paths.append(".".join(["workspace", *parts]))
    for path in paths:
        yield types.CompletionItem(path, kind=Kind.Module, text_edit=types.TextEdit(typed, path))
