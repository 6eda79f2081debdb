"""Keeps other sites away from the server, and other sites' code out of the page."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nm_core.diagnostics import Language, diagnostic

# Any port, as a tunnel may forward another.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def guarded(app: ASGIApp, language: Language) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        header = _foreign_header(Headers(scope=scope))
        await (_refusal(header, language) if header else app)(scope, receive, send_with_headers)

    return guard


def _foreign_header(headers: Headers) -> str | None:
    host = headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return "Host"
    if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
        return "Origin"
    return None


def _refusal(header: str, language: Language) -> JSONResponse:
    found = diagnostic("playground.foreign", header=header).in_language(language)
    error = {"kind": "foreign", "code": found.code, "message": found.message, "hint": found.hint}
    return JSONResponse({"id": None, "error": error}, 403)
