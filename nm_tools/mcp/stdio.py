"""The SDK's transport, with an answer for the lines that it would drop in silence."""

import json
import sys
from collections.abc import Awaitable, Callable
from io import TextIOWrapper
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage


async def serve(server: Server[Any]) -> None:
    async def refuse(fault: types.ErrorData) -> None:
        await replies.send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=None, error=fault)))

    async with stdio_server(_Screened(refuse)) as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


class _Screened(anyio.AsyncFile[str]):
    """Standard input, less the lines that it has refused."""

    def __init__(self, refuse: Callable[[types.ErrorData], Awaitable[None]]) -> None:
        super().__init__(TextIOWrapper(sys.stdin.buffer, encoding="utf-8", errors="replace"))
        self._refuse = refuse

    async def readline(self) -> str:
        while (line := await super().readline()) and (fault := _fault(line)):
            if line.strip():
                await self._refuse(fault)
        return line


def _fault(line: str) -> types.ErrorData | None:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return types.ErrorData(code=types.PARSE_ERROR, message="Parse error")
    if isinstance(message, dict) and not message.keys().isdisjoint(("method", "result", "error")):
        return None
    return types.ErrorData(code=types.INVALID_REQUEST, message="Invalid request")
