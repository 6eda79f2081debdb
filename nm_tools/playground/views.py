"""The worker's results, arranged for the page."""

from collections.abc import Sequence

import msgspec

import nm_core as nm
from nm_core.diagnostics import Language, Phrase, worded
from nm_core.ir import Module, Routine
from nm_core.semantics.gf2 import RowSpace, to_bits, to_int
from nm_passes.drawing import histogram_svg
from nm_passes.explaining.functions import describe_function
from nm_passes.explaining.programs import tier_reason
from nm_passes.formatting import format_text
from nm_passes.likeliest import likeliest
from nm_tools.report import Report, program_report
from nm_tools.worker import ProgramRequest, Request, Session
from nm_tools.worker.operations import DrawRequest, RunRequest, drawing

MOST_ORACLES = 24
MOST_LISTED = 256
"""Of routines, outcomes and rows."""


class FormatRequest(Request, frozen=True, kw_only=True):
    source: str


def format_source(request: FormatRequest, session: Session) -> Report:
    return Report(fields={"source": format_text(request.source)})


def circuit(request: DrawRequest, session: Session) -> Report:
    """Like `draw`, but for the program that the page has just had checked."""
    return drawing(request, session.just_checked(request) or session.check(request))


def verdicts(request: ProgramRequest, session: Session) -> Report:
    """The verdict on each oracle, and the routines that can be drawn."""
    program = session.just_checked(request) or session.check(request)
    module: Module = program.facts["module"] if "proofs" in program.facts else Module()
    fields = {
        **program.to_json(),
        **oracle_verdicts(program, request.language, session),
        "routines": [routine.name for routine in module.routines[-MOST_LISTED:]],
    }
    return Report(ok=program.ok, diagnostics=program.diagnostics, fields=fields)


def oracle_verdicts(program: nm.Program, language: Language, session: Session) -> dict[str, object]:
    oracles = program.facts["module"].oracles if "proofs" in program.facts else ()
    shown = sorted(oracles, key=lambda oracle: oracle.name in program.proofs)[:MOST_ORACLES]
    return {
        "verdicts": [_verdict(program, oracle, language, session) for oracle in shown],
        "omittedVerdicts": len(oracles) - len(shown),
    }


def _verdict(
    program: nm.Program, oracle: Routine, language: Language, session: Session
) -> dict[str, object]:
    assert oracle.contract is not None
    stated = oracle.contract.implements_span
    heading = {
        "routine": oracle.name,
        "kind": oracle.contract.kind,
        "qubits": oracle.width,
        "gates": oracle.budget.gates,
        "implements": stated and " ".join(stated.text.split()),
    }
    if proof := program.proofs.get(oracle.name):
        # Describing a wide function takes longer than proving it.
        key = proof.digest, *((register.name, register.size) for register in oracle.registers)
        function = msgspec.to_builtins(
            session.recall(key, lambda: describe_function(oracle, proof))
        )
        account = {"why": worded(tier_reason(oracle, proof), language), "function": function}
        return {**heading, "verdict": "proved", **proof.to_json(), **account}
    cause = next((found for found in program.diagnostics if _blames(found, oracle)), None)
    verdict = "refuted" if cause and "counterexample" in cause.data else "undecided"
    objection = cause and cause.in_language(language).to_json()
    return {**heading, "verdict": verdict, "diagnostic": objection}


def _blames(found: nm.Diagnostic, oracle: Routine) -> bool:
    named = isinstance(found.words, Phrase) and found.words.arguments.get("name") == oracle.label
    places = (found.span, *(related.span for related in found.related))
    return found.severity == "error" and named and oracle.span in places


def chart(request: RunRequest, session: Session) -> Report:
    """A run as a histogram, its likeliest outcomes, and the rank of any collected rows."""
    program = session.attempt(request)

    def work() -> Report:
        result = nm.run(program, request.shots, request.seed, request.backend, request.precision)
        weights = result.counts if result.probabilities is None else result.probabilities
        fields = {
            "backend": result.backend,
            "seed": result.seed,
            "shots": result.shots,
            "exact": result.probabilities is not None,
            "likeliest": [(key, weights[key]) for key in likeliest(weights, MOST_LISTED).shares],
            "histogram": histogram_svg(result),
            "collected": _collected(result.rows) if result.rows else None,
        }
        return Report(fields=fields)

    return program_report(program, work)


def _collected(rows: Sequence[str]) -> dict[str, object] | None:
    if any(row.strip("01") or len(row) != len(rows[0]) for row in rows):
        return None
    space, width = RowSpace(), len(rows[0])
    listed: list[dict[str, object]] = []
    for bits in rows:
        space.add(to_int(bits))
        if len(listed) < MOST_LISTED:
            listed.append({"bits": bits, "rank": space.rank})
    dimension = width - space.rank
    return {
        "rows": listed,
        "executedAttempts": len(rows),
        "rank": space.rank,
        "nullspaceDimension": dimension,
        "mask": to_bits(space.nullspace(width)[0], width) if dimension == 1 else None,
    }
