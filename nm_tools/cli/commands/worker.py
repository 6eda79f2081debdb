import sys
from pathlib import Path
from typing import Annotated

import typer

from nm_core.diagnostics.wording import Language
from nm_core.options import Settings
from nm_tools.report import Report
from nm_tools.worker.launching import MemoryLimit, TimeLimit, request_defaults
from nm_tools.worker.protocol import TIME_LIMIT


def worker(
    settings: Settings,
    language: Language,
    root: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Read no file outside this folder."),
    ] = None,
    time_limit: TimeLimit = TIME_LIMIT,
    memory_limit: MemoryLimit = None,
) -> Report:
    """Answer requests, one JSON object a line, on standard input and output.

    Example: echo '{"id": 1, "op": "run", "path": "main.nm"}' | nm worker
    """
    from nm_tools.worker import Worker
    from nm_tools.worker.stdio import serve

    defaults, memory = request_defaults(settings, language), memory_limit and memory_limit << 20
    with Worker(root=root, time_limit=time_limit, memory=memory, defaults=defaults) as child:
        serve(child, sys.stdin.buffer, sys.stdout.buffer)
    raise typer.Exit
