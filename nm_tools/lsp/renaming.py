"""Renames a declaration wherever it is used, or refuses if that could change the program."""

from lsprotocol import types

from nm_core.diagnostics import error
from nm_passes.monomorphize.interface import IMPLIED_PROMISES
from nm_passes.names import Declaration
from nm_passes.parse.nm import NOT_NAMES, canonical, syntax
from nm_tools.lsp import vocabulary
from nm_tools.lsp.documents import Document
from nm_tools.lsp.entries import is_packaged, is_standard
from nm_tools.lsp.references import audience, is_exported, occurrences

_TAKEN = NOT_NAMES | vocabulary.WORDS | vocabulary.FUNCTIONS | vocabulary.TYPES | {"PI"}
_MEANINGFUL = {
    "fn": ("main",),
    "algorithm": tuple(IMPLIED_PROMISES),
}
"""The names that the compiler itself looks for: the entry point, and those with a promise."""


def renamable(document: Document, offset: int) -> tuple[syntax.Name, Declaration]:
    if not (found := document.names.at(offset)):
        raise error("server.rename-nothing")
    declaration, path = found[1], found[1].source.path
    if path and is_packaged(path) and (is_standard(path) or is_exported(declaration)):
        raise error("server.rename-packaged", name=declaration.name.text)
    _check_meaning(declaration, declaration.name.text)
    return found


def rename(document: Document, offset: int, typed: str) -> types.WorkspaceEdit:
    _, declaration = renamable(document, offset)
    old, new = declaration.name.text, canonical(typed.strip())
    if new == old:
        return types.WorkspaceEdit(changes={})
    if not new.isidentifier() or new in _TAKEN:
        raise error("server.rename-not-a-name", name=new[:100])
    _check_meaning(declaration, new)
    changes = {}
    for other in audience(document, declaration, [old, new]):
        if clash := _clash(other, declaration, new):
            raise error("server.rename-clash", name=new, place=clash.span)
        if names := occurrences(other, declaration):
            ranges = (other.positions.range(name.start, name.end) for name in names)
            changes[other.uri] = [types.TextEdit(place, new) for place in ranges]
    return types.WorkspaceEdit(changes=dict(changes))


def _check_meaning(declaration: Declaration, name: str) -> None:
    owner = declaration.owner
    counts_rounds = declaration.kind == "generic" and owner and owner.name.text == "grover"
    if name in _MEANINGFUL.get(declaration.kind, ()) or (counts_rounds and name == "R"):
        raise error("server.rename-meaningful", name=name)


def _clash(document: Document, declaration: Declaration, new: str) -> Declaration | None:
    """Another declaration of the new name that could hide this one, or be hidden by it."""
    names = document.names
    rivals = [found for found in (*names.declarations, *names.uses) if found.name.text == new]
    rivals += [names.globals[new]] if new in names.globals else []
    uses = occurrences(document, declaration)
    if owner := declaration.owner:
        if declaration.name not in uses:
            return None
        return next((r for r in rivals if r.owner is None or r.owner.start == owner.start), None)
    seen = names.globals.get(declaration.name.text)
    if not uses and not (seen and seen.key == declaration.key):
        return None
    for rival in rivals:
        # No local name may shadow a constant, even where that is not used.
        is_hidden = rival.scope and any(use.start in rival.scope for use in uses)
        if rival.scope is None or is_hidden or declaration.kind == "const":
            return rival
    return None
