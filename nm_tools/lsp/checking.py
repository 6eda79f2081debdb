"""Keeps the diagnostics of each open document in step with its text and its imports."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

from lsprotocol import types

from nm_passes.packages.reading import real
from nm_tools.lsp.diagnostics import diagnostics_of
from nm_tools.lsp.documents import Document
from nm_tools.worker import Message, Worker


def subject(document: Document) -> Message:
    """The fields of a request about a document as the editor has it."""
    others = document.snapshot.overlay.items()
    overlay = {str(path): text for path, text in others if path != document.path}
    path = document.path and str(document.path)
    return {"source": document.text, "path": path, "overlay": overlay}


class Checker:
    def __init__(
        self, worker: Worker, publish: Callable[[str, list[types.Diagnostic]], None]
    ) -> None:
        self._worker = worker
        self._publish = publish
        self._checks: dict[str, asyncio.Task[Message]] = {}
        self._found: dict[str, dict[str, list[types.Diagnostic]]] = {}
        """By the document that was compiled, and then by the file that they are in."""
        self._reads: dict[str, set[Path]] = {}

    def check(self, documents: Iterable[Document], settings: Message) -> None:
        """Starts again on some documents, in order. Their earlier checks are stopped."""
        for document in documents:
            if earlier := self._checks.get(document.uri):
                earlier.cancel()
            self._checks[document.uri] = asyncio.create_task(self._check(document, settings))

    def is_affected(self, uri: str, changed: Path | None) -> bool:
        """Whether a document should be checked again, after the one at a path that has changed."""
        check = self._checks.get(uri)
        # One that is still going gives way to what is being typed, and an error may be a file
        # that was missing.
        if check is None or not check.done() or not check.result().get("result", {}).get("ok"):
            return True
        return changed is not None and real(changed) in self._reads[uri]

    def forget(self, uri: str) -> None:
        if check := self._checks.pop(uri, None):
            check.cancel()
        self._reads.pop(uri, None)
        self._show({uri, *self._found.pop(uri, ())})

    async def reply(self, uri: str) -> Message | None:
        """The worker's reply for a document's present text, unless that is closed meanwhile."""
        while (check := self._checks.get(uri)) and (not check.done() or check.cancelled()):
            await asyncio.wait([check])
            if check is self._checks.get(uri) and check.cancelled():
                return None
        return check.result() if check else None

    def own_diagnostics(self, uri: str) -> list[types.Diagnostic]:
        return self._found.get(uri, {}).get(uri, [])

    async def _check(self, document: Document, settings: Message) -> Message:
        uri = document.uri
        reply = await self._worker.ask(
            {"op": "analyse", "channel": uri, **subject(document), **settings}
        )
        files = reply.get("result", {}).get("files", {})
        self._reads[uri] = {real(Path(path)) for path in files.values()}
        earlier, self._found[uri] = self._found.get(uri, {}), diagnostics_of(document, reply)
        self._show({uri, *earlier, *self._found[uri]})
        return reply

    def _show(self, uris: set[str]) -> None:
        merged = {uri: self._merged(uri) for uri in uris}
        # A client may spell a file's URI otherwise than we did before it was open. Clearing comes
        # first, so that the old spelling cannot wipe out the new.
        for uri in sorted(uris, key=lambda uri: (bool(merged[uri]), uri)):
            self._publish(uri, merged[uri])

    def _merged(self, uri: str) -> list[types.Diagnostic]:
        found = (each for by_file in self._found.values() for each in by_file.get(uri, ()))
        return list({(d.code, str(d.range), d.message): d for d in found}.values())
