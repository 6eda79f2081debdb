import os
from typing import Annotated

import typer

import nm_core as nm
from nm_core.diagnostics.render import printable
from nm_core.diagnostics.wording import Language
from nm_core.options import Settings
from nm_tools.cli.parameters import ProgramFile
from nm_tools.cli.views.voice import Voice
from nm_tools.report import Report


def debug(
    settings: Settings,
    language: Language,
    as_json: bool,
    file: ProgramFile,
    routine: Annotated[
        str | None, typer.Option(metavar="NAME", help="A routine or a test. The default is main.")
    ] = None,
    breaks: Annotated[
        list[str] | None,
        typer.Option("--break", "-b", metavar="PLACE", help="A LINE, FILE:LINE or routine."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--input",
            metavar="BITS",
            help="Trace an oracle on these bits, on `x=5,out=1`, or on its counterexample: `auto`.",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same shot.")
    ] = None,
) -> Report:
    """Step through one shot by source statement, or trace an input to the line that breaks.

    Commands come from standard input: `help` lists them. Once it ends, and with --json, the
    debugger shows each breakpoint, or each statement if there is none, and then the end.

    Example: nm debug main.nm --input auto
    """
    from nm_passes import debugging
    from nm_passes.subject import built_module, find_routine
    from nm_tools.cli.views.debugging import converse, print_trace

    program = nm.Compiler().attempt(file, **settings)
    fields, basis_state, say = program.to_json(), 0, Voice(language)
    if start is None:
        subject = find_routine(built_module(program), routine)
    else:
        subject = debugging.oracle_to_trace(program, routine)
        if start == "auto":
            basis_state = debugging.counterexample_of(program, subject)
        else:
            basis_state = debugging.read_input(start, subject)
    if start is not None and subject.contract and not breaks:
        trace = debugging.trace_input(subject, basis_state)
        return Report(
            ok=program.ok and not trace.fault,
            diagnostics=(*program.diagnostics, *filter(None, [trace.fault])),
            fields={**fields, **trace.to_json()} if as_json else {},
            show=lambda: print_trace(trace, say),
        )

    seed = int.from_bytes(os.urandom(4)) if seed is None else seed
    session = debugging.Session(program, subject, basis_state, seed)
    for place in breaks or ():
        session.break_at(place)
    diagnostics = program.diagnostics
    stops: list[dict[str, object] | None] = []
    try:
        if breaks and not session.at_breakpoint:
            session.resume()
        if as_json:
            stops.append(session.snapshot().to_json())
            stops.extend(stop.to_json() if stop else None for stop in session.remaining_stops())
        else:
            print(say("debugger.greeting", seed=seed), end="\n\n")
            converse(session, say)
    except nm.CompileError as failure:
        diagnostics += failure.diagnostics
    fields |= {"routine": subject.name, "seed": seed, "result": session.result}
    fields |= {"stops": list(filter(None, stops)), "truncated": None in stops}

    def show() -> None:
        if session.result is not None:
            print(printable(say("debugger.returns", value=session.result)))

    ok = not any(found.severity == "error" for found in diagnostics)
    return Report(ok=ok, diagnostics=diagnostics, fields=fields, show=show)
