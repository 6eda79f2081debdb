import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from nm_core.diagnostics.wording import Language
from nm_core.options import Settings
from nm_tools.report import Report, print_report
from nm_tools.worker.launching import MemoryLimit, TimeLimit, request_defaults, require_library
from nm_tools.worker.protocol import TIME_LIMIT


def playground(
    settings: Settings,
    language: Language,
    as_json: bool,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="The default is 8642, or any free port."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    root: Annotated[
        Path,
        typer.Option(exists=True, file_okay=False, help="Read no file outside this folder."),
    ] = Path(),
    time_limit: TimeLimit = TIME_LIMIT,
    memory_limit: MemoryLimit = None,
) -> Report:
    """Edit, prove, draw and run programs in a browser, on this machine alone.

    Example: nm playground --port 8000 --no-browser
    """
    for library in ("starlette", "uvicorn", "django_ace"):
        require_library(library, "playground")
    import threading
    import webbrowser

    from nm_tools.playground.app import Workers
    from nm_tools.playground.server import listen, serve
    from nm_tools.worker import Worker

    def announce(url: str) -> None:
        show = partial(print, f"The playground is at {url} (Ctrl-C stops it)")
        print_report(Report(fields={"url": url}, show=show), as_json)
        sys.stdout.flush()
        if not no_browser:
            # A browser in the terminal returns only when it is closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    defaults, memory = request_defaults(settings, language), memory_limit and memory_limit << 20
    start = partial(Worker, root=root, time_limit=time_limit, memory=memory, defaults=defaults)
    with listen(port) as listener, closing(Workers(start)) as workers:
        serve(listener, workers, announce)
    raise typer.Exit
