"""Which declaration each name in a file refers to. The tree may have `Broken` parts."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from nm_core import Source, Span
from nm_core.gates import SPELLINGS
from nm_passes.packages.workspace import Unit
from nm_passes.parse.nm import canonical, syntax, tokenize
from nm_passes.stack import deep_stack

Global = syntax.Binding | syntax.Definition | syntax.Derive


class Declaration(Struct, frozen=True, eq=False):
    name: syntax.Name
    kind: str
    """The declaring keyword, or `generic`, `parameter` or `loop`."""
    node: syntax.Node
    source: Source
    scope: range | None = None
    """The offsets at which a local name is in scope. A global one has none."""
    owner: Global | None = None
    """The top-level declaration that a local name is in."""

    @property
    def span(self) -> Span:
        return Span(self.source, self.name.start, self.name.end)

    @property
    def key(self) -> tuple[object, int]:
        """Equal for one declaration, whichever file it was found from."""
        return self.source.path.resolve() if self.source.path else self.source.name, self.name.start

    @property
    def is_public(self) -> bool:
        return isinstance(self.node, Global) and self.node.public


class Names(Struct):
    file: syntax.File
    declarations: list[Declaration] = []
    """Those of the file itself. Tests are not among them, as nothing can name one."""
    uses: dict[Declaration, list[syntax.Name]] = {}
    """For each declaration that the file uses, imported ones too, the places where it does."""
    unresolved: list[syntax.Name] = []
    """Built-in functions, `PI`, facades and mistakes. Gates are left out."""
    globals: dict[str, Declaration] = {}
    """What a name means outside every local scope."""
    unused_imports: list[syntax.Use] = []

    def at(self, offset: int) -> tuple[syntax.Name, Declaration] | None:
        """The name at an offset, or ending there, and its declaration."""
        places = [(declaration, [declaration.name]) for declaration in self.declarations]
        for declaration, names in (*places, *self.uses.items()):
            for name in names:
                if name.start <= offset <= name.end:
                    return name, declaration
        return None

    def references(self, declaration: Declaration) -> list[syntax.Name]:
        """The uses in this file of a declaration from any file."""
        start, key = declaration.name.start, declaration.key
        same = (found for found in self.uses if found.name.start == start and found.key == key)
        return [name for found in same for name in self.uses[found]]

    def visible(self, offset: int) -> dict[str, Declaration]:
        """Every name in scope at an offset."""
        local = (found for found in self.declarations if found.scope and offset in found.scope)
        return self.globals | {found.name.text: found for found in local}


def resolve_names(file: syntax.File, unit: Unit | None = None) -> Names:
    """With the file's `unit`, names resolve into its imports and the other files of its package."""
    resolver = _Resolver(file, unit)
    with deep_stack():
        for node in file.declarations:
            resolver.top_level(node)
    resolver.names.unused_imports = list(resolver.unused_imports())
    return resolver.names


def _globals_of(files: Iterable[syntax.File]) -> Iterator[Declaration]:
    for file in files:
        for node in file.declarations:
            if isinstance(node, Global):
                kind = "derive" if isinstance(node, syntax.Derive) else node.kind
                if kind != "test":
                    yield Declaration(node.name, kind, node, file.source)


class _Resolver:
    def __init__(self, file: syntax.File, unit: Unit | None) -> None:
        self.names = Names(file, list(_globals_of([file])))
        self._source = file.source
        self._imports = unit.imports if unit else {}
        self._exports = {
            path: {found.name.text: found for found in _globals_of(other.files) if found.is_public}
            for path, other in self._imports.items()
        }
        self._uses = [node for node in file.declarations if isinstance(node, syntax.Use)]
        self._locals: dict[str, Declaration] = {}
        self._owner: Global | None = None
        self._parameters: dict[tuple[int, str], Declaration] = {}
        siblings = _globals_of(other for other in (unit.files if unit else ()) if other is not file)
        imported = (d for use in self._uses for d in self._exports.get(str(use.path), {}).values())
        for found in (*self.names.declarations, *siblings, *imported):
            self.names.globals.setdefault(found.name.text, found)
        # A private routine hides the gate of its name.
        known = self.names.globals.values()
        own = (d for d in known if not d.is_public and not isinstance(d.node, syntax.Binding))
        self._gates = SPELLINGS.keys() - {found.name.text for found in own}

    def unused_imports(self) -> Iterator[syntax.Use]:
        words = {name.text for name in self.names.unresolved}
        for use in self._uses:
            if (unit := self._imports.get(str(use.path))) is not None:
                exports = self._exports[str(use.path)].values()
                facades = unit.package.facades if unit.package else ()
                if words.isdisjoint(facades) and self.names.uses.keys().isdisjoint(exports):
                    yield use

    def top_level(self, node: syntax.Declaration) -> None:
        self._owner, self._locals = node if isinstance(node, Global) else None, {}
        if isinstance(node, syntax.Definition | syntax.Derive):
            for generic in node.generics:
                self._declare(generic, "generic", generic, range(node.name.end, node.end))
        match node:
            case syntax.Binding():
                self._all(node.type, node.value)
            case syntax.Derive():
                self._all(node.source, node.carrier)
            case syntax.Definition():
                self._all(*(parameter.type for parameter in node.parameters), node.result)
                for parameter in node.parameters:
                    found = self._parameter(node, parameter, self._source)
                    self.names.declarations.append(found)
                    self._locals[parameter.name.text] = found
                promised = (requirement.oracle for requirement in node.requires)
                self._all(*promised, node.implements, node.body)
            case syntax.Broken():
                self._visit(node)

    def _all(self, *nodes: syntax.Node | None) -> None:
        for node in filter(None, nodes):
            self._visit(node)

    def _visit(self, node: syntax.Node) -> None:
        if type(node) is syntax.Name:
            self._use(node, self._find(node.text))
        elif type(node) is syntax.Index:
            self._visit(node.base)
            self._visit(node.index)
        elif type(node) is syntax.Call:
            self._call(node)
        elif type(node) is syntax.Reference:
            self._reference(node)
        elif type(node) is syntax.Block:
            self._block(node)
        elif type(node) is syntax.For:
            self._visit(node.range)
            self._block(node.body, node)
        elif type(node) is syntax.Broken:
            self._guess(node)
        elif type(node) is not syntax.Constant:
            self._all(*syntax.children(node))

    def _block(self, block: syntax.Block, loop: syntax.For | None = None) -> None:
        hidden: list[tuple[str, Declaration | None]] = []
        if loop:
            hidden.append(self._declare(loop.variable, "loop", loop, range(block.start, block.end)))
        for statement in block.statements:
            if type(statement) is syntax.Binding:
                self._all(statement.type, statement.value)
                scope = range(statement.end, block.end + 1)
                hidden.append(self._declare(statement.name, statement.kind, statement, scope))
            else:
                self._visit(statement)
        for text, earlier in reversed(hidden):
            if earlier:
                self._locals[text] = earlier
            else:
                del self._locals[text]

    def _call(self, call: syntax.Call) -> None:
        callee, target = call.callee, None
        if isinstance(callee, syntax.Reference):
            target = self._reference(callee)
        elif (local := self._locals.get(callee.text)) and _is_oracle_parameter(local):
            self._use(callee, local)
        elif callee.text not in self._gates:
            self._use(callee, target := self.names.globals.get(callee.text))
        for argument in call.arguments:
            self._visit(argument)
        for labelled in call.labelled:
            if target and isinstance(definition := target.node, syntax.Definition):
                for parameter in definition.parameters:
                    if parameter.name.text == labelled.label.text not in ("clean", "using"):
                        found = self._parameter(definition, parameter, target.source)
                        self._use(labelled.label, found)
            self._visit(labelled.value)

    def _reference(self, node: syntax.Reference) -> Declaration | None:
        scope = self._exports.get(str(node.package), {}) if node.package else self.names.globals
        self._use(node.name, target := scope.get(node.name.text))
        self._all(*node.arguments or ())
        return target

    def _guess(self, broken: syntax.Broken) -> None:
        """Takes each word in scope for a use, so that a typing slip makes nothing look unused."""
        tokens = tokenize(self._source.text[broken.start : broken.end])
        for text, offset in zip(tokens.texts, tokens.starts, strict=True):
            if text.isidentifier() and text not in self._gates:
                start = broken.start + offset
                name = syntax.Name(start, start + len(text), canonical(text))
                self._use(name, self._find(name.text))

    def _find(self, text: str) -> Declaration | None:
        return self._locals.get(text) or self.names.globals.get(text)

    def _use(self, name: syntax.Name, declaration: Declaration | None) -> None:
        if declaration is None:
            self.names.unresolved.append(name)
        else:
            self.names.uses.setdefault(declaration, []).append(name)

    def _declare(
        self, name: syntax.Name, kind: str, node: syntax.Node, scope: range
    ) -> tuple[str, Declaration | None]:
        """Gives the name, with what it has hidden."""
        hidden = name.text, self._locals.get(name.text)
        self._locals[name.text] = Declaration(name, kind, node, self._source, scope, self._owner)
        self.names.declarations.append(self._locals[name.text])
        return hidden

    def _parameter(
        self, owner: syntax.Definition, node: syntax.Parameter, source: Source
    ) -> Declaration:
        """The one declaration of a parameter, which a call's label may reach before its owner."""
        scope = range(owner.parameters[-1].end, owner.end + 1)
        found = Declaration(node.name, "parameter", node, source, scope, owner)
        return self._parameters.setdefault((node.start, source.name), found)


def _is_oracle_parameter(declaration: Declaration) -> bool:
    node = declaration.node
    return isinstance(node, syntax.Parameter) and node.type.name.endswith("Oracle")
