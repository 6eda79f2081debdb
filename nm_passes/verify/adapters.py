"""Proves that an adapter marks exactly the inputs on which its source is 1."""

from collections.abc import Mapping

from msgspec.structs import replace

from nm_core import Context, ir
from nm_core.diagnostics import diagnostic, phrase
from nm_core.verdicts import Proof, Terms, Verdict
from nm_passes.verify import decide


def judge_adapter(
    composite: ir.Routine,
    proofs: Mapping[str, Proof],
    context: Context,
    terms: Terms,
    earlier: Proof | None = None,
) -> Verdict:
    """The phase contract covers unitarity, the signs and the return of the carrier and scratch.

    That leaves the source's own contract, and that the signs are those of its function. An
    `earlier` proof of the same composite, whose digest covers the source, has shown that already.
    """
    (source,) = composite.callees
    assert composite.origin is not None
    assert source.origin is not None
    at, name = composite.origin.called_at or composite.span, composite.origin.label
    if source.name not in proofs:
        failure = diagnostic("adapter.source-unproved", at, name=name, source=source.origin.label)
        failure = failure.also(
            phrase("common.declared-here", name=source.origin.label), source.span
        )
        return Verdict(verdict="undecided", tier="exhaustive", diagnostics=(failure,))
    verdict = decide(composite, context, None if earlier else _marking(source), terms, earlier)
    if verdict.proof:
        return replace(verdict, diagnostics=())
    key = "adapter.refuted" if verdict.verdict == "refuted" else "adapter.undecided"
    failure = diagnostic(key, at, name=name).inside(composite.origin)
    reasons = [found for found in verdict.diagnostics if found.severity == "error"]
    return replace(verdict, diagnostics=(failure, *reasons))


def _marking(source: ir.Routine) -> ir.Routine:
    """(-1)^f(x) with no kickback: compute f into a clean qubit, apply Z, and uncompute."""
    assert source.contract is not None
    compute = ir.Call(source, tuple(range(source.width)))
    body = (ir.Within((compute,), (ir.Gate("Z", source.contract.outputs),)),)
    return ir.Routine(source.name, source.width, body, source.registers)
