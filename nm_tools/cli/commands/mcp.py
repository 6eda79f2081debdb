from pathlib import Path
from typing import Annotated

import typer

from nm_core.diagnostics.wording import Language
from nm_core.options import Settings
from nm_tools.report import Report
from nm_tools.worker.launching import MemoryLimit, TimeLimit, request_defaults, require_library
from nm_tools.worker.protocol import TIME_LIMIT


def mcp(
    settings: Settings,
    language: Language,
    root: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="Read no file outside this folder.")
    ] = Path(),
    time_limit: TimeLimit = TIME_LIMIT,
    memory_limit: MemoryLimit = None,
) -> Report:
    """Serve the compiler to an agent, over the Model Context Protocol on standard input and output.

    Example: nm mcp --root my-project
    """
    from nm_tools.worker import Worker

    require_library("mcp", "mcp")
    defaults, memory = request_defaults(settings, language), memory_limit and memory_limit << 20
    with Worker(root=root, time_limit=time_limit, memory=memory, defaults=defaults) as worker:
        import anyio

        from nm_tools.mcp.server import build_server
        from nm_tools.mcp.stdio import serve

        anyio.run(serve, build_server(worker))
    raise typer.Exit
