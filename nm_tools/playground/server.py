"""Listens on loopback until it is interrupted."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from nm_core.diagnostics import error
from nm_tools.playground.app import Workers, build_app

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642


def listen(port: int | None) -> socket.socket:
    """Without a port, this takes the usual one, so that links last, or else any that is free."""
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, USUAL_PORT))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as failure:
        raise error("playground.port", port=port, reason=os.strerror(failure.errno or 0)) from None


def serve(listener: socket.socket, workers: Workers, on_ready: Callable[[str], object]) -> None:
    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            on_ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # Otherwise it would wait for a run to end.
            workers.close()
            await super().shutdown(sockets)

    # A reply is two writes, and the second would wait 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        build_app(workers),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    with suppress(KeyboardInterrupt):
        Server(config).run([listener])
