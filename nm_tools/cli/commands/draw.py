import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import replace

import nm_core as nm
from nm_core.options import Settings
from nm_tools.cli.output import check_output, deliver
from nm_tools.cli.parameters import ProgramFile
from nm_tools.report import Report


def draw(
    settings: Settings,
    file: ProgramFile,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .svg file, or any other for text. Default: stdout."),
    ] = None,
    routine: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to draw. The default is main.")
    ] = None,
    depth: Annotated[
        int, typer.Option(metavar="N", min=0, help="How many levels of calls to open.")
    ] = 0,
    width: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Where to fold: columns of text, or pixels of SVG."),
    ] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, max=20_000, help="The most gates and boxes to draw.")
    ] = 500,
    theme: Annotated[
        Literal["auto", "light", "dark"], typer.Option(help="Of the SVG. auto follows the viewer.")
    ] = "auto",
) -> Report:
    """Draw a circuit as text or SVG, with routines as boxes. A wrong oracle is drawn too.

    Example: nm draw main.nm --depth 1 -o main.svg
    """
    from nm_passes.drawing import draw_svg, draw_text
    from nm_passes.subject import built_module, find_routine

    check_output(output, ".svg")
    program = nm.Compiler().attempt(file, **settings)
    subject = find_routine(built_module(program), routine)
    if output and output.suffix.lower() == ".svg":
        picture = draw_svg(subject, depth, width or 1200, limit, theme)
    else:
        columns = width or (100 if output else shutil.get_terminal_size((100, 24)).columns)
        picture = draw_text(subject, depth, columns, limit)
    report = deliver(picture, output, {**program.to_json(), "routine": subject.name})
    return replace(report, ok=program.ok, diagnostics=program.diagnostics)
