"""From one request's fields to its reply, in the child process."""

from contextlib import suppress
from typing import get_type_hints

import msgspec

from nm_core import CompileError
from nm_core.options import resolve_options
from nm_core.plugins.loading import load
from nm_tools.report import Report
from nm_tools.worker.protocol import Message, Request, encode, failure, language_in
from nm_tools.worker.session import FileRequest, Session


def request_type(operation: str) -> type[Request]:
    """The type of an operation's parameter `request`."""
    kind: type[Request] = get_type_hints(load(operation))["request"]
    return kind


def answer(operation: str, fields: Message, session: Session) -> bytes:
    try:
        request = msgspec.convert(fields, request_type(operation))
    except msgspec.ValidationError as fault:
        return failure("malformed", language_in(fields), reason=fault)
    try:
        report: Report = load(operation)(request, session)
    except CompileError as refusal:
        report = Report(ok=False, diagnostics=refusal.diagnostics)
    path = request.path if isinstance(request, FileRequest) else None
    session.proofs.settle(path)
    diagnostics = [found.in_language(request.language).to_json() for found in report.diagnostics]
    state = {} if "features" in report.fields else _effective_state(request, path, session)
    result = {"ok": report.ok, "diagnostics": diagnostics, **state, **report.fields}
    return encode({"result": result})


def _effective_state(request: Request, path: str | None, session: Session) -> dict[str, object]:
    with suppress(CompileError):
        place = session.place(path) if path else None
        return resolve_options(place, **request.settings()).to_json()
    # The settings themselves were refused, so none is in effect.
    return resolve_options().to_json()
