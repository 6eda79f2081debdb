from pathlib import Path
from typing import Annotated

import typer

from nm_core import CompileError, Diagnostic
from nm_core.diagnostics.render import printable
from nm_core.options import Settings, resolve_options
from nm_tools.report import Report
from nm_tools.source_files import source_files


def fmt(
    settings: Settings,
    paths: Annotated[list[Path], typer.Argument(help="N/M files, or folders of them.")],
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if a file would change.")
    ] = False,
) -> Report:
    """Format files in place. A file with a syntax error is left as it is.

    Example: nm fmt main.nm lib --check
    """
    from nm_passes.formatting import check_file, format_file
    from nm_passes.packages.reading import real

    # A link in a folder must not have a file elsewhere rewritten.
    named = set(map(real, paths))
    files = [f for f in source_files(paths) if not named.isdisjoint([real(f), *real(f).parents])]
    changed: list[str] = []
    problems: list[Diagnostic] = []
    for file in files:
        try:
            profile = resolve_options(file, **settings).profile
            if check and (difference := check_file(file, profile)):
                problems.append(difference)
                changed.append(str(file))
            elif not check and format_file(file, profile):
                changed.append(str(file))
        except CompileError as refusal:
            problems += refusal.diagnostics

    def show() -> None:
        verb = "would change" if check else "changed"
        for name in changed:
            print(verb, printable(name))
        print(f"{len(changed)} of {len(files)} file{'s' * (len(files) != 1)} {verb}")

    fields = {"files": list(map(str, files)), "changed": changed}
    return Report(ok=not problems, diagnostics=tuple(problems), fields=fields, show=show)
