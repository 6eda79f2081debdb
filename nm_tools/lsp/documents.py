"""The open documents and their syntax trees, as they stand between two edits."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from nm_core import CompileError, Context, Source, Span
from nm_core.diagnostics.wording import Language, phrase, worded
from nm_core.files import read_source
from nm_core.options import resolve_options
from nm_core.plugins.registry import Registry
from nm_core.profiles import FULL
from nm_passes.names import Names, resolve_names
from nm_passes.packages.reading import real
from nm_passes.packages.workspace import Unit, load_workspace
from nm_passes.parse.nm import syntax
from nm_tools.lsp.entries import entry_for, file_in
from nm_tools.lsp.positions import Positions
from nm_tools.lsp.trees import Trees


def path_of(uri: str) -> Path | None:
    """An unsaved document has none."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else None


class Document:
    def __init__(self, uri: str, text: str, snapshot: "Snapshot") -> None:
        self.uri = uri
        self.path = path_of(uri)
        self.text = text
        self.snapshot = snapshot

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.text, self.snapshot.codec)

    @cached_property
    def names(self) -> Names:
        """Its tree, which may have broken parts, with each name's declaration."""
        return resolve_names(*self._parsed)

    @property
    def unit(self) -> Unit | None:
        return self._parsed[1]

    @property
    def is_nm(self) -> bool:
        """An OpenQASM document has diagnostics, and no tree. So has one too large to compile."""
        is_qasm = self.path and self.path.suffix.lower().startswith(".qasm")
        return not is_qasm and len(self.text) <= FULL.source_bytes

    @property
    def source(self) -> Source:
        return self._parsed[0].source

    @cached_property
    def root(self) -> Path | None:
        """The folder that its imports start from."""
        try:
            return resolve_options(self.path).project.root
        except CompileError:
            return self.path and self.path.parent

    @cached_property
    def tree(self) -> syntax.File:
        """Its declarations, for which no import need be read."""
        source = Source(self.text if self.is_nm else "", str(self.path or "<source>"), self.path)
        try:
            return self.snapshot.trees.parse(source)
        except CompileError:
            return syntax.File(source, (), (), ())

    @cached_property
    def _parsed(self) -> tuple[syntax.File, Unit | None]:
        if self.is_nm:
            with suppress(CompileError):
                entry = entry_for(self.text, self.path, self.snapshot.overlay)
                options = resolve_options(entry.path, experimental=True, profile="full")
                context = Context(options, self.snapshot.registry)
                workspace = load_workspace(entry, context, self.snapshot.trees.parse)
                if found := file_in(workspace, self.path):
                    return found
        return self.tree, None


class Snapshot:
    """Whatever is worked out here, but for the trees, is dropped with it at the next edit."""

    def __init__(
        self,
        texts: Mapping[str, str],
        folders: Sequence[Path],
        codec: PositionCodec,
        registry: Registry,
        trees: Trees,
        language: Language,
    ) -> None:
        self.folders = folders
        self.codec = codec
        self.registry = registry
        self.trees = trees
        self.language = language
        self.open = {uri: Document(uri, text, self) for uri, text in texts.items()}
        self.overlay = {found.path: found.text for found in self.open.values() if found.path}

    @cached_property
    def _by_path(self) -> dict[Path, Document]:
        return {real(found.path): found for found in self.open.values() if found.path}

    def at(self, path: Path) -> Document | None:
        """The open document of a file, or else what the disk holds, if that can be read."""
        if (key := real(path)) not in self._by_path:
            try:
                text = read_source(path, FULL.source_bytes).text
            except CompileError:
                return None
            self._by_path[key] = Document(from_fs_path(str(path.absolute())) or "", text, self)
        return self._by_path[key]

    def words(self, key: str, **arguments: object) -> str:
        return worded(phrase(f"server.{key}", **arguments), self.language)

    def locate(self, span: Span, seen_from: Document) -> types.Location | None:
        document = self.at(span.source.path) if span.source.path else seen_from
        if document is None:
            return None
        return types.Location(document.uri, document.positions.range(span.start, span.end))
