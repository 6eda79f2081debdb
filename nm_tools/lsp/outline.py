"""Semantic tokens, symbols and tests: what a document is made of."""

from collections.abc import Iterator

from lsprotocol import types

from nm_passes.names import Declaration
from nm_passes.parse.nm import syntax, tokenize
from nm_tools.lsp.documents import Document
from nm_tools.lsp.vocabulary import FUNCTIONS, MODIFIERS, TYPES, WORDS

TOKEN_TYPES = (
    *("keyword", "modifier", "namespace", "type", "typeParameter"),
    *("function", "parameter", "variable"),
)
TOKEN_MODIFIERS = ("declaration", "readonly", "defaultLibrary", "oracle", "algorithm")
LEGEND = types.SemanticTokensLegend(list(TOKEN_TYPES), list(TOKEN_MODIFIERS))

_TOKENS = {
    **dict.fromkeys(("xor_oracle", "phase_oracle", "derive"), ("function", "oracle")),
    **dict.fromkeys(("fn", "circuit"), ("function",)),
    **dict.fromkeys(("const", "param"), ("variable", "readonly")),
    **dict.fromkeys(("let", "loop"), ("variable",)),
    "algorithm": ("function", "algorithm"),
    "generic": ("typeParameter", "readonly"),
    "parameter": ("parameter",),
}
_WORD_TOKENS = {
    **dict.fromkeys(FUNCTIONS, ("function", "defaultLibrary")),
    **dict.fromkeys(TYPES, ("type", "defaultLibrary")),
    **dict.fromkeys(WORDS, ("keyword",)),
    **dict.fromkeys(MODIFIERS, ("modifier",)),
    "PI": ("variable", "readonly", "defaultLibrary"),
}
_SYMBOLS = {
    "const": types.SymbolKind.Constant,
    "param": types.SymbolKind.Constant,
    "generic": types.SymbolKind.TypeParameter,
    "test": types.SymbolKind.Method,
    **dict.fromkeys(("let", "parameter"), types.SymbolKind.Variable),
}


def semantic_tokens(document: Document) -> types.SemanticTokens:
    data: list[int] = []
    last_line = last_character = 0
    encoded: dict[tuple[str, ...], tuple[int, int]] = {}
    positions = document.positions
    for start, text, token in _classified(document):
        if token not in encoded:
            flags = sum(1 << TOKEN_MODIFIERS.index(modifier) for modifier in token[1:])
            encoded[token] = TOKEN_TYPES.index(token[0]), flags
        line, character = positions.of_offset(start)
        step = character - last_character if line == last_line else character
        data += line - last_line, step, positions.units(text), *encoded[token]
        last_line, last_character = line, character
    return types.SemanticTokens(data)


def _classified(document: Document) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    names, tokens = document.names, tokenize(document.source.text)
    known: dict[int, tuple[str, ...]] = {}
    for declaration, uses in names.uses.items():
        known |= dict.fromkeys((use.start for use in uses), _TOKENS[declaration.kind])
    known |= {d.name.start: (*_TOKENS[d.kind], "declaration") for d in names.declarations}
    for path in names.file.imports:
        known |= dict.fromkeys(range(path.start, path.end), ("namespace",))
    for text, start in zip(tokens.texts, tokens.starts, strict=True):
        if text.isidentifier() and (token := known.get(start) or _WORD_TOKENS.get(text)):
            yield start, text, token


def symbols(document: Document) -> list[types.DocumentSymbol]:
    inside: dict[int, list[types.DocumentSymbol]] = {}
    for local in document.names.declarations:
        if local.owner and local.kind in _SYMBOLS:
            symbol = _symbol(document, local.kind, local.name, local.node)
            inside.setdefault(local.owner.start, []).append(symbol)
    found = []
    for kind, node in top_level(document):
        found.append(_symbol(document, kind, node.name, node))
        found[-1].children = inside.get(node.start)
    return found


def top_level(
    document: Document,
) -> Iterator[tuple[str, syntax.Binding | syntax.Definition | syntax.Derive]]:
    """Each named declaration, with its kind."""
    for node in document.tree.declarations:
        if isinstance(node, syntax.Binding | syntax.Definition | syntax.Derive):
            yield "derive" if isinstance(node, syntax.Derive) else node.kind, node


def _symbol(
    document: Document, kind: str, name: syntax.Name, node: syntax.Node
) -> types.DocumentSymbol:
    whole, named = (document.positions.range(part.start, part.end) for part in (node, name))
    # Clients refuse a blank name, which a test's title can be.
    text = name.text if name.text.strip() else '""'
    return types.DocumentSymbol(text, symbol_kind(kind), whole, named, detail=kind)


def symbol_kind(kind: str) -> types.SymbolKind:
    return _SYMBOLS.get(kind, types.SymbolKind.Function)


def tests(document: Document) -> list[dict[str, object]]:
    return [
        {"title": node.name.text, "range": document.positions.range(node.start, node.end)}
        for kind, node in top_level(document)
        if kind == "test"
    ]


def heading(declaration: Declaration) -> str:
    """A declaration as it is written, less its body."""
    node, text = declaration.node, declaration.source.text
    if declaration.kind == "generic":
        return f"const {declaration.name.text}: Int"
    end = node.body.start if isinstance(node, syntax.Definition | syntax.For) else node.end
    return text[node.start : end].rstrip()
