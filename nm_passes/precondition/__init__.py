"""The precondition stage: checks each promise that an algorithm needs, at its call."""

from nm_core import CompileError, Context, Promise
from nm_core.ir import Module
from nm_core.plugins.loading import blaming, load
from nm_core.verdicts import CallSite, Proof


def check_preconditions(
    module: Module, proofs: dict[str, Proof], context: Context
) -> list[dict[str, object]]:
    """A record of each promise checked."""
    routines = {routine.name: routine for routine in module.routines}
    records = []
    for obligation in module.obligations:
        algorithm, oracle = routines[obligation.algorithm], routines[obligation.oracle]
        promise = context.registry.find(Promise, obligation.promise)
        site = CallSite(obligation, algorithm, oracle, proofs[oracle.name])
        try:
            with blaming(promise):
                found = load(promise.check)(site, context)
        except CompileError as refusal:
            context.report(*refusal.diagnostics)
        else:
            named = {"promise": promise.name, "algorithm": algorithm.name, "oracle": oracle.name}
            records.append({**(found or {}), **named})
    return records
