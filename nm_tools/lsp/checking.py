"""Keeps the diagnostics of each open document in step with its text and its imports."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

from lsprotocol import types

from nm_passes.packages.reading import real
from nm_tools.lsp.diagnostics import diagnostics_of
from nm_tools.lsp.documents import Document
from nm_tools.lsp.entries import is_packaged
from nm_tools.worker import Message, Worker


def subject(document: Document) -> Message:
    """The fields of a request about a document as the editor has it."""
    others = document.snapshot.overlay.items()
    overlay = {str(path): text for path, text in others if path != document.path}
    path = document.path and str(document.path)
    return {"source": document.text, "path": path, "overlay": overlay}


class Checker:
    """Checks one document at a time, the one changed last before the others."""

    def __init__(
        self,
        worker: Worker,
        document_at: Callable[[str], Document],
        publish: Callable[[str, list[types.Diagnostic]], None],
    ) -> None:
        self._worker = worker
        self._document_at = document_at
        self._publish = publish
        self._settings: Message = {}
        self._stale: dict[str, asyncio.Event] = {}
        """The most urgent is last. Each event is set once that document is checked or closed."""
        self._current: asyncio.Task[None] | None = None
        self._replies: dict[str, Message] = {}
        self._found: dict[str, dict[str, list[types.Diagnostic]]] = {}
        """By the document that was compiled, and then by the file that they are in."""
        self._reads: dict[str, set[Path] | None] = {}
        """`None` where an import failed, as any file might be the one that it lacks."""

    def check(self, uris: Iterable[str], settings: Message) -> None:
        """Starts again on some documents, from the last. The check in hand gives way."""
        self._settings = settings
        for uri in uris:
            self._stale[uri] = self._stale.pop(uri, asyncio.Event())
        self._start()

    def readers(self, changed: Path) -> list[str]:
        """The documents whose diagnostics may depend on a file."""
        places = {real(changed), real(changed.parent)}
        return [uri for uri, reads in self._reads.items() if reads is None or reads & places]

    def forget(self, uri: str) -> None:
        if waiting := self._stale.pop(uri, None):
            waiting.set()
            self._start()
        self._replies.pop(uri, None)
        self._reads.pop(uri, None)
        self._show({uri, *self._found.pop(uri, ())})

    async def reply(self, uri: str) -> Message | None:
        """The worker's reply for a document's present text, unless that is closed meanwhile."""
        while waiting := self._stale.get(uri):
            await waiting.wait()
        return self._replies.get(uri)

    def own_diagnostics(self, uri: str) -> list[types.Diagnostic]:
        return self._found.get(uri, {}).get(uri, [])

    def _start(self) -> None:
        if self._current:
            self._current.cancel()
        uri = next(reversed(self._stale), None)
        self._current = None if uri is None else asyncio.create_task(self._check(uri))

    async def _check(self, uri: str) -> None:
        document = self._document_at(uri)
        reply = await self._worker.ask({"op": "analyse", **subject(document), **self._settings})
        self._stale.pop(uri).set()
        self._current = None
        self._start()
        result = reply.get("result", {})
        reads = {real(Path(path)) for path in result.get("files", {}).values()}
        # A new file in its folder changes a package too.
        reads |= {path.parent for path in reads if is_packaged(path)}
        self._replies[uri], self._reads[uri] = reply, reads if result.get("hasAllImports") else None
        earlier, self._found[uri] = self._found.get(uri, {}), diagnostics_of(document, reply)
        self._show({uri, *earlier, *self._found[uri]})

    def _show(self, uris: set[str]) -> None:
        merged = {uri: self._merged(uri) for uri in uris}
        # A client may spell a file's URI otherwise than we did before it was open. Clearing comes
        # first, so that the old spelling cannot wipe out the new.
        for uri in sorted(uris, key=lambda uri: (bool(merged[uri]), uri)):
            self._publish(uri, merged[uri])

    def _merged(self, uri: str) -> list[types.Diagnostic]:
        found = (each for by_file in self._found.values() for each in by_file.get(uri, ()))
        return list({(d.code, str(d.range), d.message): d for d in found}.values())
