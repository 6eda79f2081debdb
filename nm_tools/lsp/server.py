"""The language server's state: documents, preferences and workers."""

from collections.abc import Callable
from functools import cached_property
from json import JSONDecodeError
from typing import Any

from lsprotocol import types
from pygls.exceptions import FeatureRequestError, JsonRpcException, JsonRpcParseError
from pygls.lsp.server import LanguageServer

import nm_core as nm
from nm_core.diagnostics import error
from nm_core.plugins.registry import Registry
from nm_tools.lsp.checking import Checker
from nm_tools.lsp.documents import Document, Snapshot, path_of
from nm_tools.lsp.preferences import Preferences
from nm_tools.lsp.protocol import Protocol
from nm_tools.lsp.trees import Trees
from nm_tools.worker import Worker


class Server(LanguageServer):
    protocol: Protocol

    def __init__(
        self, checking: Worker, new_worker: Callable[[], Worker], preferences: Preferences
    ) -> None:
        # Whole texts, as pygls would end a line at a form feed or U+2028 when applying a part.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("nm", nm.__version__, whole, protocol_cls=Protocol)
        self.preferences = preferences
        self.checking = checking
        self.checker = Checker(checking, self.document, self._publish)
        self._new_worker = new_worker
        self._registry = Registry()
        self._trees = Trees()

    @cached_property
    def running(self) -> Worker:
        """A second worker, so that a long run holds up no diagnostics."""
        return self._new_worker()

    @cached_property
    def snapshot(self) -> Snapshot:
        workspace = self.workspace
        texts = {found.uri: found.source for found in workspace.text_documents.values()}
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        folders = list(filter(None, map(path_of, uris)))
        codec, language = workspace.position_codec, self.preferences.language
        return Snapshot(texts, folders, codec, self._registry, self._trees, language)

    def document(self, uri: str) -> Document:
        """An open document, or else the file on disk."""
        path = path_of(uri)
        if found := self.snapshot.open.get(uri) or (path and self.snapshot.at(path)):
            return found
        raise error("server.unknown-document", uri=uri)

    def forget_disk(self) -> None:
        vars(self).pop("snapshot", None)

    def refresh(self, changed: str | None = None) -> None:
        """Checks what a change to one document may have affected or, with none, everything."""
        self.forget_disk()
        opened = [document.uri for document in self.workspace.text_documents.values()]
        if changed is None:
            stale = opened
        else:
            stale = self.checker.readers(path) if (path := path_of(changed)) else []
            stale += [changed] * (changed in opened)
        self.checker.check(stale, {**self.preferences.fields(), "lint": self.preferences.lint})

    def prefer(self, options: object) -> None:
        try:
            self.preferences = self.preferences.updated(options)
        except nm.CompileError as refusal:
            shown = types.ShowMessageParams(types.MessageType.Error, self.sentence(refusal))
            self.window_show_message(shown)

    def sentence(self, refusal: nm.CompileError) -> str:
        found = refusal.diagnostics[0].in_language(self.preferences.language)
        return f"{found.code}: {found.message}. {found.hint}"

    def report_server_error(self, fault: Exception, source: Any) -> None:
        if source is JsonRpcException and isinstance(
            fault, JSONDecodeError | UnicodeError | RecursionError
        ):
            self.protocol.refuse(None, JsonRpcParseError())
        elif source is not FeatureRequestError:
            self.window_log_message(types.LogMessageParams(types.MessageType.Error, str(fault)))

    def shutdown(self) -> None:
        if "running" in vars(self):
            self.running.close()
        super().shutdown()  # type: ignore[no-untyped-call]

    def _publish(self, uri: str, diagnostics: list[types.Diagnostic]) -> None:
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, diagnostics, version)
        )
