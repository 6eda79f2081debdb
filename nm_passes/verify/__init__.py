"""The verify stage: proves each oracle's contract, or shows the input that breaks it."""

from collections.abc import MutableMapping
from typing import TYPE_CHECKING

from nm_core import Context
from nm_core.ir import Module, Routine
from nm_core.verdicts import Proof, Terms, Verdict

if TYPE_CHECKING:
    from nm_passes.logic import Function

__all__ = ["decide", "equivalent", "function_of", "verify_module"]

# A program without oracles waits for none of the prover, so each function imports its own part.


def verify_module(
    module: Module, context: Context, cache: MutableMapping[str, Proof] | None = None
) -> dict[str, Proof]:
    """The proof of each oracle, by routine name. A `cache` holds proofs by routine digest."""
    known = {} if cache is None else cache
    proofs: dict[str, Proof] = {}
    for oracle in module.oracles:
        if oracle.origin and oracle.origin.kind == "derive":
            from nm_passes.verify.adapters import judge_adapter

            verdict = judge_adapter(oracle, proofs, context, Terms(), known.get(oracle.digest))
        else:
            verdict = decide(oracle, context, None, Terms(), known.get(oracle.digest))
        context.report(*verdict.diagnostics)
        if verdict.proof:
            proofs[oracle.name] = known[oracle.digest] = verdict.proof
    return proofs


def decide(
    oracle: Routine,
    context: Context,
    against: Routine | None = None,
    terms: Terms | None = None,
    earlier: Proof | None = None,
) -> Verdict:
    """Judges one routine by its contract and, if given, against another on the same wires.

    The diagnostics are in the verdict, not reported. An `earlier` proof, made on the same terms,
    stands in for the work if it is of the same routine and the profile admits its tier.
    """
    from nm_passes.verify.tiers import Trial

    return Trial(oracle, context.options.profile, terms or Terms()).verdict(against, earlier)


def equivalent(first: Routine, second: Routine, terms: Terms | None = None) -> Verdict:
    """Whether two unitary routines are equal on every input, global phase included."""
    from nm_passes.verify.equivalence import compare_routines

    return compare_routines(first, second, terms or Terms())


def function_of(oracle: Routine, proof: Proof) -> "Function":
    """What a proved oracle computes, in a graph of its own.

    Inputs and outputs follow the contract's order. A phase oracle's one output is 1 where it marks.
    """
    from nm_passes.verify.tiers import proved_function

    return proved_function(oracle, proof)
