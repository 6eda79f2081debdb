"""Where a name is declared, and everywhere that can see and use it."""

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types

from nm_core import Span
from nm_passes.names import Declaration
from nm_passes.parse.nm import canonical, syntax
from nm_tools.lsp.documents import Document, Snapshot
from nm_tools.lsp.outline import symbol_kind, top_level
from nm_tools.source_files import files_below


def definition(document: Document, offset: int) -> types.Location | None:
    if found := document.names.at(offset):
        return document.snapshot.locate(found[1].span, document)
    if (unit := document.unit) is None:
        return None
    for path in document.names.file.imports:
        if path.start <= offset <= path.end and (imported := unit.imports.get(str(path))):
            return document.snapshot.locate(Span(imported.files[0].source, 0, 0), document)
    return _facade(document, offset)


def _facade(document: Document, offset: int) -> types.Location | None:
    """A facade has no declaration, so this is its export for the width written, or its first."""
    name = next((n for n in document.names.unresolved if n.start <= offset <= n.end), None)
    for unit in document.unit.imports.values() if name and document.unit else ():
        assert name is not None
        exports = unit.package.facades.get(name.text, {}) if unit.package else {}
        written = [w for w in exports if document.source.text.startswith(f"<{w}>", name.end)]
        wanted = [exports[width] for width in written or exports][:1]
        for file in unit.files:
            for node in file.declarations:
                if isinstance(node, syntax.Definition) and node.name.text in wanted:
                    span = Span(file.source, node.name.start, node.name.end)
                    return document.snapshot.locate(span, document)
    return None


def references(document: Document, offset: int, with_declaration: bool) -> list[types.Location]:
    if not (found := document.names.at(offset)):
        return []
    declaration = found[1]
    return [
        types.Location(other.uri, other.positions.range(name.start, name.end))
        for other in audience(document, declaration, [declaration.name.text])
        for name in occurrences(other, declaration, with_declaration)
    ]


def occurrences(
    document: Document, declaration: Declaration, with_declaration: bool = True
) -> list[syntax.Name]:
    names = document.names.references(declaration)
    if with_declaration and document is home(document, declaration):
        names = [declaration.name, *names]
    return sorted(names, key=lambda name: name.start)


def home(seen_from: Document, declaration: Declaration) -> Document | None:
    path = declaration.source.path
    if path is None:
        return seen_from if declaration.source is seen_from.source else None
    return seen_from.snapshot.at(path)


def is_exported(declaration: Declaration) -> bool:
    """A public routine's parameter can be a label in another file's call."""
    owner = declaration.owner if declaration.kind == "parameter" else None
    return declaration.is_public or bool(owner and owner.public)


def audience(document: Document, declaration: Declaration, words: list[str]) -> list[Document]:
    """The files that might see a declaration, less those that hold none of some words."""
    snapshot, path = document.snapshot, declaration.source.path
    others: list[Document | None] = []
    if is_exported(declaration):
        others += everything(snapshot, [document.root] if document.root else [])
        shelf = document.root.glob("packages/*/*/*.nm") if document.root else ()
        others += map(snapshot.at, sorted(shelf))
    if path and document.unit and document.unit.package:
        others += (snapshot.at(f.source.path) for f in document.unit.files if f.source.path)
    texts = ((other, canonical(other.text)) for other in others if other)
    chosen = (other for other, text in texts if any(word in text for word in words))
    return list(filter(None, dict.fromkeys([home(document, declaration), document, *chosen])))


def everything(snapshot: Snapshot, more_folders: Iterable[Path] = ()) -> list[Document]:
    """The N/M files that are open, or in the workspace's folders."""
    files = (file for folder in (*snapshot.folders, *more_folders) for file in files_in(folder))
    opened = (document for document in snapshot.open.values() if document.is_nm)
    return list(filter(None, dict.fromkeys([*opened, *map(snapshot.at, files)])))


def files_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, files_below(folder)))


def workspace_symbols(snapshot: Snapshot, query: str) -> list[types.WorkspaceSymbol]:
    wanted = query.casefold()
    return [
        types.WorkspaceSymbol(
            types.Location(document.uri, document.positions.range(node.name.start, node.name.end)),
            node.name.text,
            symbol_kind(kind),
        )
        for document in everything(snapshot)
        if wanted in document.text.casefold()
        for kind, node in top_level(document)
        if kind != "test" and wanted in node.name.text.casefold()
    ]
