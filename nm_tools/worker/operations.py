"""The built-in operations. Each gives what its subcommand prints under `--json`."""

import os
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

import nm_core as nm
from nm_core.diagnostics import diagnostic
from nm_core.profiles import MOST_SHOTS, TOLERANCE
from nm_core.verifying import TIMEOUT
from nm_tools.report import Report, program_report
from nm_tools.worker.session import FileRequest, ProgramRequest, Session

Qubits = Annotated[
    str | tuple[int | str, ...],
    Meta(description="Registers, elements, numbers and closed ranges: `a,b[3],8,10..17`."),
]


def check(request: ProgramRequest, session: Session) -> Report:
    """Compile an N/M or OpenQASM program and prove its oracles.

    A wrong oracle's diagnostic holds a counterexample: an input, and what it should have given.
    """
    return program_report(session.check(request))


class SampleRequest(ProgramRequest, frozen=True, kw_only=True):
    shots: Annotated[int, Meta(ge=1, le=MOST_SHOTS)] | None = None
    seed: int | None = None
    backend: Annotated[
        str, Meta(description="auto, reference, statevector, stabilizer or a plugin's.")
    ] = "auto"


class RunRequest(SampleRequest, frozen=True, kw_only=True):
    precision: Literal["single", "double"] = "double"


def run(request: RunRequest, session: Session) -> Report:
    """Compile a program, prove its oracles and simulate `main`. Character i of a key is bit i."""
    program = session.attempt(request)

    def work() -> Report:
        result = nm.run(program, request.shots, request.seed, request.backend, request.precision)
        return Report(fields=result.to_json())

    return program_report(program, work)


class VerifyRequest(FileRequest, frozen=True, kw_only=True):
    kind: Literal["xor", "phase"]
    inputs: Qubits
    outputs: Qubits = ()
    clean: Qubits = ()
    implements: Annotated[
        str | None, Meta(description="The function that it must compute, such as `a < b`.")
    ] = None
    against: Annotated[
        FileRequest | None, Meta(description="A circuit that it must agree with.")
    ] = None
    up_to_global_phase: bool = False
    tolerance: float = TOLERANCE
    timeout: Annotated[float, Meta(description="Seconds until the answer is undecided.")] = TIMEOUT


def verify(request: VerifyRequest, session: Session) -> Report:
    """Prove that an OpenQASM circuit is an oracle, or show the input that breaks it.

    `clean` is scratch that starts and ends at zero. A qubit in no role is borrowed.
    """
    verdict = nm.verify_oracle(
        session.subject(request),
        request.kind,
        request.inputs,
        request.outputs,
        request.clean,
        request.implements,
        request.against and session.subject(request.against),
        request.timeout,
        request.tolerance,
        request.up_to_global_phase,
        **request.settings(),
    )
    is_proved = verdict.verdict == "proved"
    return Report(ok=is_proved, diagnostics=verdict.diagnostics, fields=verdict.to_json())


class ExportRequest(ProgramRequest, frozen=True, kw_only=True):
    to: Annotated[str, Meta(description="qasm3, qiskit, cirq or pennylane.")] = "qasm3"


def export(request: ExportRequest, session: Session) -> Report:
    """Give a proved program's `text` for another framework, exact in global phase."""
    from nm_core.exporting.driver import lowered_for, write

    program = session.attempt(request)

    def work() -> Report:
        exporter = program.registry.find(nm.Exporter, request.to)
        lowered = lowered_for(program, exporter.target)
        fields = {"format": request.to, "provenance": msgspec.to_builtins(lowered.provenance)}
        text = write(exporter, lowered)
        return Report(diagnostics=lowered.diagnostics, fields={**fields, "text": text})

    return program_report(program, work)


def simon(request: FileRequest, session: Session) -> Report:
    """Run an nm-simon-plan: prove its oracle's promise, and recover the mask from measured rows.

    Packages are found beside `path`. `report` is the text of the canonical run artifact.
    """
    from nm_passes.simon import diagnostics_of, run_simon

    found = run_simon(session.subject(request), compiler=session.compiler, **request.settings())
    return Report(
        ok=found.outcome in ("recovered", "inconclusive"),
        diagnostics=diagnostics_of(found),
        fields={**found.to_json(), "report": found.to_text()},
    )


class RoutineRequest(ProgramRequest, frozen=True, kw_only=True):
    routine: Annotated[str | None, Meta(description="The default is main.")] = None


def estimate(request: RoutineRequest, session: Session) -> Report:
    """Count a program's qubits, Toffolis, T gates, rotations, two-qubit gates and depth."""
    from nm_passes import estimating

    program = session.attempt(request)
    return program_report(
        program, lambda: Report(fields=estimating.estimate(program, request.routine).to_json())
    )


class ExplainRequest(ProgramRequest, frozen=True, kw_only=True):
    code: Annotated[str | None, Meta(description="Such as NM-ORACLE-007.")] = None

    def __post_init__(self) -> None:
        if self.code is None:
            super().__post_init__()
        elif self.source is not None or self.path is not None:
            raise self.mistake("server.code-or-program")


def explain(request: ExplainRequest, session: Session) -> Report:
    """Explain a diagnostic `code` with a wrong and a right example, or a program's oracles."""
    from nm_passes.explaining import codes, programs

    if request.code is not None:
        return Report(
            fields=msgspec.to_builtins(codes.explain_code(request.code, request.language))
        )
    program = session.check(request)
    return program_report(
        program, lambda: Report(fields=programs.explain(program, request.language).to_json())
    )


class DrawRequest(RoutineRequest, frozen=True, kw_only=True):
    format: Literal["svg", "text"] = "svg"
    depth: Annotated[int, Meta(ge=0)] = 0
    width: Annotated[int, Meta(ge=1)] | None = None
    limit: Annotated[int, Meta(ge=1, le=20_000)] = 500
    theme: Literal["auto", "light", "dark"] = "auto"


def draw(request: DrawRequest, session: Session) -> Report:
    """Draw a circuit, with routines as boxes. A wrong oracle is drawn too."""
    return drawing(request, session.attempt(request))


def drawing(request: DrawRequest, program: nm.Program) -> Report:
    from nm_passes.drawing import draw_svg, draw_text
    from nm_passes.subject import built_module, find_routine

    subject = find_routine(built_module(program), request.routine)
    if request.format == "svg":
        text = draw_svg(subject, request.depth, request.width or 1200, request.limit, request.theme)
    else:
        text = draw_text(subject, request.depth, request.width or 100, request.limit)
    fields = {**program.to_json(), "routine": subject.name, "text": text}
    return Report(ok=program.ok, diagnostics=program.diagnostics, fields=fields)


class TestRequest(SampleRequest, frozen=True, kw_only=True):
    titles: list[str] | None = None


def test(request: TestRequest, session: Session) -> Report:
    """Run a program's `test` blocks, or those with the given titles."""
    from nm_passes.assertions import run_test, tests_of

    program = session.attempt(request)
    seed = int.from_bytes(os.urandom(4)) if request.seed is None else request.seed

    def work() -> Report:
        entries, titles = tests_of(program), dict.fromkeys(request.titles or ())
        outcomes = [
            run_test(program, entry, request.shots, seed, request.backend)
            for entry in entries
            if request.titles is None or entry.name in titles
        ]
        found = [each for outcome in outcomes for each in outcome.diagnostics]
        # A test that was asked for and is not there must not count as passed.
        known = {entry.name for entry in entries}
        if missing := [title for title in titles if title not in known]:
            found.append(diagnostic("server.no-such-test", title=missing[0]))
        elif not outcomes:
            found.append(diagnostic("tool.no-tests"))
        listed = [outcome.in_language(request.language).to_json() for outcome in outcomes]
        return Report(
            ok=not missing and {outcome.status for outcome in outcomes} == {"passed"},
            diagnostics=tuple(found),
            fields={"seed": seed, "tests": listed},
        )

    return program_report(program, work)
