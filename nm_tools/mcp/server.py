"""The tools and the language reference."""

import inspect
import json
from importlib.resources import files
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server.lowlevel import Server

import nm_core as nm
from nm_core.plugins.loading import load
from nm_tools.worker import OPERATIONS, Worker
from nm_tools.worker.dispatch import request_type

TOOLS = ("check", "run", "verify", "export", "estimate", "explain", "simon")
REFERENCE = "nm://docs/language.md"

_INSTRUCTIONS = f"""N/M is a quantum language whose oracles are typed and proved.
Read the resource {REFERENCE} before writing any. Give an oracle an `implements` clause, and call
`check` with `experimental: true`, as oracles are off by default. If `ok` is false, read each
diagnostic's `hint` and `counterexample`, mend the source and check again. `explain` shows a wrong
and a right program for a diagnostic's code. `verify` proves OpenQASM circuits in the same way."""


def build_server(worker: Worker) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_tool, TOOLS)))

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. There are: {', '.join(TOOLS)}")
        reply = await worker.ask({**(call.arguments or {}), "op": call.name})
        # A program that is refused is an answer, and only a request that got none is an error.
        body = reply.get("result") or {"error": reply["error"]}
        text = types.TextContent(text=json.dumps(body, ensure_ascii=False, separators=(",", ":")))
        return types.CallToolResult(
            content=[text], structured_content=body, is_error="error" in reply
        )

    return Server(
        "nm",
        version=nm.__version__,
        title="N/M",
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=_list_resources,
        on_read_resource=_read_resource,
    )


def _tool(name: str) -> types.Tool:
    kind = request_type(OPERATIONS[name])
    _, schemas = msgspec.json.schema_components([kind])
    schema = schemas.pop(kind.__name__)
    return types.Tool(
        name=name,
        description=inspect.getdoc(load(OPERATIONS[name])),
        input_schema=schema | ({"$defs": schemas} if schemas else {}),
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


async def _list_resources(*_: object) -> types.ListResourcesResult:
    reference = types.Resource(
        uri=REFERENCE,
        name="language",
        description="The N/M language reference.",
        mime_type="text/markdown",
    )
    return types.ListResourcesResult(resources=[reference])


async def _read_resource(
    _: object, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    if params.uri != REFERENCE:
        raise MCPError(types.INVALID_PARAMS, f"Unknown resource. There is only {REFERENCE}")
    text = files("nm_tools.mcp").joinpath("language.md").read_text(encoding="utf-8")
    contents = types.TextResourceContents(uri=REFERENCE, mime_type="text/markdown", text=text)
    return types.ReadResourceResult(contents=[contents])
