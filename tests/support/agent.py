"""The MCP SDK's client, on a real `nm mcp`, for tests that are not asynchronous."""

import json
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def send(self, method, *arguments):
        return self._portal.call(getattr(self._client, method), *arguments)

    def use(self, tool, **arguments):
        result = self.send("call_tool", tool, arguments)
        assert not result.is_error, result
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content


@contextmanager
def agent(folder):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "nm_tools", "mcp"], cwd=folder
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Agent(portal, client)
