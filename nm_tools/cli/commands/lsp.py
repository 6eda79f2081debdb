import logging
import os
from functools import partial
from typing import Annotated

import msgspec
import typer

from nm_core.diagnostics.wording import Language
from nm_core.options import Settings
from nm_tools.report import Report
from nm_tools.worker.launching import MemoryLimit, TimeLimit, request_defaults, require_library
from nm_tools.worker.protocol import TIME_LIMIT


def lsp(
    settings: Settings,
    language: Language,
    time_limit: TimeLimit = TIME_LIMIT,
    memory_limit: MemoryLimit = None,
    stdio: Annotated[bool, typer.Option("--stdio", help="As it is. Many clients pass it.")] = True,
) -> Report:
    """Serve the Language Server Protocol on standard input and output.

    Example: nm lsp --experimental
    """
    from nm_tools.lsp.compiling import OPERATIONS
    from nm_tools.worker import Worker

    require_library("pygls", "lsp")
    defaults = request_defaults(settings, language)
    new_worker = partial(Worker, time_limit=time_limit, memory=memory_limit and memory_limit << 20)
    # The child starts up while this process imports the protocol.
    with new_worker(OPERATIONS) as checking:
        from nm_tools.lsp.features import register
        from nm_tools.lsp.preferences import Preferences
        from nm_tools.lsp.server import Server

        # The client is told of each fault, and pygls would print a traceback as well.
        logging.getLogger("pygls").setLevel(logging.CRITICAL)
        server = Server(checking, new_worker, msgspec.convert(defaults, Preferences))
        register(server)
        # pygls closes the stream that it is given.
        server.start_io(stdout=os.fdopen(os.dup(1), "wb"))
    raise typer.Exit(0 if server.protocol.is_shut_down else 1)
