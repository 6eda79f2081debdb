"""pygls's protocol, with an answer for each malformed message and for our own requests."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import attrs
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.protocol.json_rpc import RPCMessage

if TYPE_CHECKING:
    from nm_tools.lsp.server import Server


@attrs.define
class _OwnRequest:
    """Unlike pygls's type for an unknown method, it leaves its parameters as JSON."""

    id: int | str
    method: str
    jsonrpc: str
    params: Any = None


class Protocol(LanguageServerProtocol):
    _server: "Server"

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def get_message_type(self, method: str) -> type[Any] | None:
        return _OwnRequest if method.startswith("nm/") else super().get_message_type(method)

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        result.capabilities.experimental = {"nm": self._server.preferences.effective()}
        return result

    def structure_message(self, data: dict[str, Any]) -> Any:
        # This is called on every object of a message. `handle_message` has only the outermost.
        return data

    def handle_message(self, message: Any) -> None:
        fields = message if isinstance(message, dict) else {}
        name = fields["id"] if type(fields.get("id")) in (int, str) else None
        is_reply = "id" in fields and not fields.keys().isdisjoint(("result", "error"))
        is_call = isinstance(fields.get("method"), str) and (name is None) != ("id" in fields)
        if fields.get("jsonrpc") != self.VERSION or not (is_call or is_reply):
            self.refuse(name, JsonRpcInvalidRequest())
        elif self._workspace is None and fields.get("method") not in (types.INITIALIZE, types.EXIT):
            if is_call and name is not None:
                code = types.ErrorCodes.ServerNotInitialized.value
                self.refuse(name, JsonRpcException("Server not initialized", code))
        else:
            self._handle_sound({"params": None, **fields} if is_call else fields, name, is_call)

    def refuse(self, name: int | str | None, fault: JsonRpcException) -> None:
        # Written out, as lsprotocol leaves out an `id` that is null.
        error = {"code": fault.code, "message": fault.message}
        self._send_data({"jsonrpc": self.VERSION, "id": name, "error": error})

    def _handle_sound(self, fields: dict[str, Any], name: int | str | None, is_call: bool) -> None:
        try:
            message: RPCMessage = super().structure_message(fields)
        except JsonRpcException as fault:
            if not is_call or name is None:
                raise
            self.refuse(name, fault)
        else:
            super().handle_message(message)
