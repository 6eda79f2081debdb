"""The routes: the page's files, the editor's files, and `POST /api` for the workers."""

import asyncio
import json
import mimetypes
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from nm_core.diagnostics import phrase
from nm_tools.playground.guard import guarded
from nm_tools.worker import Reply, Worker
from nm_tools.worker.protocol import Failure, failure

MOST_REQUEST_BYTES = 2 << 20

OPERATIONS = {
    "contents": "nm_tools.playground.contents:contents",
    "open": "nm_tools.playground.contents:open_file",
    "format": "nm_tools.playground.views:format_source",
    "verdicts": "nm_tools.playground.views:verdicts",
    "circuit": "nm_tools.playground.views:circuit",
    "chart": "nm_tools.playground.views:chart",
    "build": "nm_tools.playground.builder:build",
    "inspect": "nm_tools.playground.inspector:inspect",
}
_SLOW = ("run", "chart", "simon", "export", "verify", "test", "estimate", "build")
_STATUS: Mapping[Failure | None, int] = {"malformed": 400, "unknown-op": 400, "too-large": 413}


class Workers:
    """Two, so that diagnostics never wait behind a run."""

    def __init__(self, start: Callable[[Mapping[str, str]], Worker]) -> None:
        self._live, self._slow = start(OPERATIONS), start(OPERATIONS)
        self.language = self._live.language

    async def relay(self, request: object) -> Reply:
        is_slow = isinstance(request, dict) and request.get("op") in _SLOW
        return await (self._slow if is_slow else self._live).relay(request)

    def refusal(self, kind: Failure, **arguments: object) -> Reply:
        return Reply.to(None, failure(kind, self.language, **arguments))

    def close(self) -> None:
        self._live.close()
        self._slow.close()


def build_app(workers: Workers) -> ASGIApp:
    async def api(request: Request) -> Response:
        try:
            reply = await _reply(request, workers)
        except ClientDisconnect:
            reply = workers.refusal("cancelled")
        return Response(reply.line, _STATUS.get(reply.failure, 200), media_type="application/json")

    # Windows' registry may call a script plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    # An installer may link each file to a cache of its own.
    page = StaticFiles(directory=Path(__file__).parent / "static", html=True, follow_symlink=True)
    editor = StaticFiles(directory=_editor_folder(), follow_symlink=True)
    routes = [Route("/api", api, methods=["POST"]), Mount("/ace", editor), Mount("/", page)]
    return guarded(Starlette(routes=routes), workers.language)


def _editor_folder() -> Path:
    """Found without an import, which would load Django for nothing."""
    package = find_spec("django_ace")
    assert package is not None
    assert package.origin is not None
    return Path(package.origin).parent / "static/django_ace/ace"


async def _reply(request: Request, workers: Workers) -> Reply:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_REQUEST_BYTES:
            return workers.refusal("too-large", limit=MOST_REQUEST_BYTES)
    # Another site's form cannot send this type.
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        return workers.refusal("malformed", reason=phrase("playground.not-json"))
    try:
        message = json.loads(body)
    except (ValueError, RecursionError) as fault:
        return workers.refusal("malformed", reason=fault)
    answer = asyncio.ensure_future(workers.relay(message))
    # With the body read, all that can still arrive is the news that the page has given up.
    given_up = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, given_up], return_when=asyncio.FIRST_COMPLETED)
        return answer.result() if answer.done() else workers.refusal("cancelled")
    finally:
        answer.cancel()
        given_up.cancel()
