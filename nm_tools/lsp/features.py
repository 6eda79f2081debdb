"""Each method of the protocol, and what answers it."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from nm_core import CompileError
from nm_tools.lsp import editing, outline, references, renaming
from nm_tools.lsp.checking import subject
from nm_tools.lsp.completion import complete
from nm_tools.lsp.documents import Document
from nm_tools.lsp.hover import hover
from nm_tools.lsp.server import Server
from nm_tools.worker import OPERATIONS, Message

F = TypeVar("F", bound=Callable[..., Any])

_HOVER_PATIENCE = 2.0
"""The seconds for which a hover waits behind a proof, before it shows the declaration alone."""


def register(server: Server) -> None:
    for handler in globals().values():
        if inspect.isfunction(handler) and hasattr(handler, "answers"):
            method, options = handler.answers
            server.feature(method, options)(_guarded(handler))


def _answers(method: str, options: object = None) -> Callable[[F], F]:
    def mark(handler: F) -> F:
        handler.answers = method, options  # type: ignore[attr-defined]
        return handler

    return mark


def _guarded(handler: Callable[..., Any]) -> Callable[..., Any]:
    """A handler whose refusals reach the client as errors."""

    def failed(server: Server, refusal: CompileError) -> JsonRpcException:
        return JsonRpcException(server.sentence(refusal), types.LSPErrorCodes.RequestFailed.value)

    def at_once(server: Server, params: object) -> object:
        try:
            return handler(server, params)
        except CompileError as refusal:
            raise failed(server, refusal) from None

    async def later(server: Server, params: object) -> object:
        try:
            return await handler(server, params)
        except CompileError as refusal:
            raise failed(server, refusal) from None

    return later if inspect.iscoroutinefunction(handler) else at_once


def _place(server: Server, params: Any) -> tuple[Document, int]:
    document = server.document(params.text_document.uri)
    return document, document.positions.offset(params.position)


@_answers(types.INITIALIZE)
def _initialize(server: Server, params: types.InitializeParams) -> None:
    if params.locale:
        server.prefer({"nm": {"lang": params.locale}})
    server.prefer(params.initialization_options)


@_answers(types.INITIALIZED)
def _watch_files(server: Server, _: object) -> None:
    workspace = server.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        patterns = "**/*.{nm,qasm,inc}", "**/{nm.toml,nm.lock,package.toml,package.sig}"
        options = {"watchers": [{"globPattern": pattern} for pattern in patterns]}
        watch = types.Registration("nm", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([watch]))


@_answers(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _configure(server: Server, params: types.DidChangeConfigurationParams) -> None:
    server.prefer(params.settings)
    server.refresh()


@_answers(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _disk_changed(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    if any(change.uri not in server.snapshot.open for change in params.changes):
        server.refresh()


@_answers(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _folders_changed(server: Server, _: object) -> None:
    server.forget_disk()


@_answers(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    server.refresh(params.text_document.uri)


@_answers(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    server.refresh(params.text_document.uri)


@_answers(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    server.checker.forget(params.text_document.uri)
    server.refresh(params.text_document.uri)


@_answers(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "<"]))
def _completion(server: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    document, offset = _place(server, params)
    items = complete(document, offset)
    trigger = params.context and params.context.trigger_character
    # The dots of a range or a number, and the `<` of a comparison, ask for nothing.
    if trigger == "." or (trigger and not document.source.text[: offset - 1][-1:].isalnum()):
        return [item for item in items if item.kind == types.CompletionItemKind.Module]
    return items


@_answers(types.TEXT_DOCUMENT_HOVER)
async def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    (document, offset), paragraphs = _place(server, params), []
    request = {"op": "describe", "offset": offset, **subject(document)}
    with suppress(TimeoutError):
        async with asyncio.timeout(_HOVER_PATIENCE):
            reply = await server.checking.ask({**request, **server.preferences.fields()})
            paragraphs = reply.get("result", {}).get("paragraphs", [])
    return hover(document, offset, paragraphs)


@_answers(types.TEXT_DOCUMENT_DEFINITION)
def _definition(server: Server, params: types.DefinitionParams) -> types.Location | None:
    return references.definition(*_place(server, params))


@_answers(types.TEXT_DOCUMENT_REFERENCES)
def _references(server: Server, params: types.ReferenceParams) -> list[types.Location]:
    server.forget_disk()
    return references.references(*_place(server, params), params.context.include_declaration)


@_answers(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(server: Server, params: types.PrepareRenameParams) -> types.Range:
    document, offset = _place(server, params)
    name, _ = renaming.renamable(document, offset)
    return document.positions.range(name.start, name.end)


@_answers(types.TEXT_DOCUMENT_RENAME)
def _rename(server: Server, params: types.RenameParams) -> types.WorkspaceEdit:
    server.forget_disk()
    return renaming.rename(*_place(server, params), params.new_name)


@_answers(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, outline.LEGEND)
def _tokens(server: Server, params: types.SemanticTokensParams) -> types.SemanticTokens:
    return outline.semantic_tokens(server.document(params.text_document.uri))


@_answers(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _symbols(server: Server, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return outline.symbols(server.document(params.text_document.uri))


@_answers(types.WORKSPACE_SYMBOL)
def _search(server: Server, params: types.WorkspaceSymbolParams) -> list[types.WorkspaceSymbol]:
    return references.workspace_symbols(server.snapshot, params.query)


@_answers(types.TEXT_DOCUMENT_FORMATTING)
def _format(server: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    return editing.formatting(server.document(params.text_document.uri))


@_answers(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def _fixes(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    document = server.document(uri := params.text_document.uri)
    # The offsets of a fix hold only for the text that was checked.
    if not await server.checker.reply(uri) or server.document(uri).text != document.text:
        return []
    found = server.checker.own_diagnostics(uri)
    can_enable = server.preferences.enable_feature_command
    return list(editing.quick_fixes(document, found, params.range, can_enable))


def _uri(params: object) -> str:
    if not isinstance(params, dict) or not isinstance(uri := params.get("uri"), str):
        raise JsonRpcInvalidParams("Expected an object with a `uri`")
    return uri


@_answers("nm/report")
async def _report(server: Server, params: object) -> Message | None:
    return await server.checker.reply(_uri(params))


@_answers("nm/tests")
def _tests(server: Server, params: object) -> list[dict[str, object]]:
    return outline.tests(server.document(_uri(params)))


@_answers("nm/work")
async def _work(server: Server, params: Message) -> Message:
    server.forget_disk()
    fields = subject(server.document(_uri(params)))
    if params.get("op") not in tuple(OPERATIONS):
        raise JsonRpcInvalidParams(f"Expected `op` to be one of {', '.join(OPERATIONS)}")
    if params["op"] in ("simon", "verify"):
        del fields["overlay"]
    given = {key: value for key, value in params.items() if key != "uri"}
    return await server.running.ask({**server.preferences.fields(), **given, **fields})
