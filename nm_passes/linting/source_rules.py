"""The lints that need only the syntax tree."""

import re
from collections.abc import Iterator

from nm_core import Diagnostic, Source, Span
from nm_core.diagnostics import diagnostic
from nm_passes.names import Declaration, Names
from nm_passes.parse.nm import syntax

_BETWEEN_BOUNDS = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*", re.DOTALL)


def source_lints(names: Names) -> Iterator[Diagnostic]:
    source = names.file.source
    for use in names.unused_imports:
        unused = diagnostic("lint.unused-import", Span(source, use.start, use.end), name=use.path)
        yield _with_fix(unused, use.start, use.end + source.text.startswith("\n", use.end), "")
    for declaration in names.declarations:
        node = declaration.node
        if isinstance(node, syntax.For) and node.range.operator == "..":
            yield _bare_range(source, node.range)
        if isinstance(node, syntax.Definition) and node.is_oracle and node.implements is None:
            yield diagnostic("lint.no-implements", declaration.span, name=node.name.text)
        if not is_used(names, declaration) and not _may_go_unused(declaration):
            yield _unused(declaration)


def is_used(names: Names, declaration: Declaration) -> bool:
    """A caller's label is no use of a parameter."""
    scope = declaration.scope
    return any(not scope or name.start in scope for name in names.uses.get(declaration, ()))


def _may_go_unused(declaration: Declaration) -> bool:
    name, owner = declaration.name.text, declaration.owner
    if name.startswith("_") or declaration.is_public or declaration.kind == "loop":
        return True
    match declaration.node:
        case syntax.Definition(generics=()) as definition:
            # Having a concrete oracle proved is a use of it.
            return name == "main" or definition.is_oracle
        case syntax.Parameter():
            # An oracle's kind fixes its parameters, and needless scratch has a lint of its own.
            return isinstance(owner, syntax.Definition) and owner.is_oracle
        case syntax.Binding(value=syntax.Call(callee=syntax.Name(text="release_minus"))):
            return True
    return isinstance(owner, syntax.Derive)


def _unused(declaration: Declaration) -> Diagnostic:
    name, node = declaration.name, declaration.node
    if isinstance(node, syntax.Binding) and isinstance(node.value, syntax.Allocation):
        return diagnostic("lint.unused-register", declaration.span, name=name.text)
    key = "lint.unused-global" if declaration.scope is None else "lint.unused-local"
    found = diagnostic(key, declaration.span, name=name.text)
    is_local = declaration.scope is not None and declaration.kind in ("let", "const")
    return _with_fix(found, name.start, name.end, f"_{name.text}") if is_local else found


def _bare_range(source: Source, bounds: syntax.Range) -> Diagnostic:
    gap = _BETWEEN_BOUNDS.match(source.text, bounds.low.end)
    assert gap is not None
    operator = "..=" if bounds.inclusive else "..<"
    text = (
        source.text[bounds.start : gap.end()] + operator + source.text[gap.end() + 2 : bounds.end]
    )
    key = "lint.bare-closed-range" if bounds.inclusive else "lint.bare-open-range"
    found = diagnostic(key, Span(source, bounds.start, bounds.end), spelling=text)
    return _with_fix(found, bounds.start, bounds.end, text)


def _with_fix(found: Diagnostic, start: int, end: int, text: str) -> Diagnostic:
    return found.with_data(fix={"start": start, "end": end, "text": text})
