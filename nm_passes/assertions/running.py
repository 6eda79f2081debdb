"""Runs one test, and says what became of it."""

import os
import time
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nm_core import CompileError, Diagnostic, Program, Span
from nm_core.diagnostics import Language
from nm_core.ir import Entry


class Outcome(Struct, frozen=True, kw_only=True):
    name: str
    span: Span | None
    status: Literal["passed", "failed", "error"]
    """A test fails by an assertion. One that could not be run is an error."""
    seed: int | None = None
    shots: int | None = None
    backend: str | None = None
    seconds: float = 0.0
    diagnostics: tuple[Diagnostic, ...] = ()

    def in_language(self, language: Language) -> "Outcome":
        return replace(self, diagnostics=tuple(d.in_language(language) for d in self.diagnostics))

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "file": self.span.source.name if self.span else None,
            "line": self.span.line if self.span else None,
            "status": self.status,
            "seed": self.seed,
            "shots": self.shots,
            "backend": self.backend,
            "seconds": round(self.seconds, 6),
            "diagnostics": [diagnostic.to_json() for diagnostic in self.diagnostics],
        }


def tests_of(program: Program, containing: str = "") -> list[Entry]:  # noqa: PT028
    """The tests whose titles hold a text, in any case."""
    return [test for test in program.module.tests if containing.casefold() in test.name.casefold()]


def run_test(
    program: Program,
    test: Entry,
    shots: int | None = None,
    seed: int | None = None,
    backend: str = "auto",
) -> Outcome:
    """Passes if each assertion holds in every shot."""
    from nm_core.running.run import run_entry
    from nm_passes.assertions.operands import with_operands

    seed = int.from_bytes(os.urandom(4)) if seed is None else seed
    start = time.perf_counter()
    try:
        result = run_entry(program, test, shots, seed, backend)
    except CompileError as refusal:
        (first, *others), seconds = refusal.diagnostics, time.perf_counter() - start
        if is_assertion := first.code == "NM-EXEC-002":
            first = with_operands(first, program, test, seed, backend)
        return Outcome(
            name=test.name,
            span=test.routine.span,
            status="failed" if is_assertion else "error",
            seed=seed,
            seconds=seconds,
            diagnostics=(first, *others),
        )
    return Outcome(
        name=test.name,
        span=test.routine.span,
        status="passed",
        seed=seed,
        shots=result.shots,
        backend=result.backend,
        seconds=time.perf_counter() - start,
    )
