"""Proves that lowering left each oracle equal to its source."""

from msgspec.structs import replace

from nm_core.diagnostics import CompileError, diagnostic, error
from nm_core.ir import Call, Controlled, Module, Origin, Routine, reachable
from nm_core.pipeline.runner import Context
from nm_core.plugins.descriptors import Prover
from nm_core.plugins.loading import blaming, load
from nm_core.profiles import FULL
from nm_core.program import Program
from nm_core.verdicts import Terms, Verdict


def prove_oracles_again(
    program: Program, circuit: Module, terms: Terms | None = None
) -> dict[str, Verdict]:
    """A proof for each form in which an oracle was lowered, by name, or a `CompileError`."""
    called = (routine for routine in reachable([program.main.routine]) if routine.contract)
    sources = {oracle.origin or Origin(oracle.name, ""): oracle for oracle in called}
    prover = program.registry.find(Prover, "tiers")
    # The frozen profile limits what a source may ask for. It has no say in how lowering is checked.
    context = Context(replace(program.options, profile=FULL), program.registry)
    verdicts = {}
    for lowered in circuit.oracles:
        if lowered.origin not in sources:
            raise error("export.oracle-lost", name=lowered.name)
        source = sources[lowered.origin]
        reference = _reference(source, lowered)
        with blaming(prover):
            subject = replace(lowered, contract=reference.contract)
            verdict = load(prover.decide)(subject, context, reference, terms or Terms())
        if verdict.verdict != "proved":
            raise _refusal(verdict, lowered)
        verdicts[lowered.name] = verdict
    kept = {lowered.origin for lowered in circuit.oracles}
    for origin, source in sources.items():
        if origin not in kept and source.budget.gates:
            raise error("export.oracle-lost", origin.span, name=source.name)
    return verdicts


def _reference(source: Routine, lowered: Routine) -> Routine:
    """The source under the lowered form's controls. An oracle is its own inverse."""
    assert source.contract is not None
    assert lowered.contract is not None
    controls = lowered.contract.inputs[len(source.contract.inputs) :]
    call = Call(source, tuple(range(source.width)))
    body = Controlled(controls, (call,)) if controls else call
    contract = replace(source.contract, inputs=source.contract.inputs + controls, implements=None)
    return replace(lowered, name=source.name, body=(body,), contract=contract)


def _refusal(verdict: Verdict, lowered: Routine) -> CompileError:
    span = lowered.span
    if verdict.counterexample is None:
        return error("export.equality-undecided", span, name=lowered.name)
    state = verdict.counterexample.input
    found = diagnostic("export.oracle-changed", span, name=lowered.name, input=state)
    return CompileError(found.with_data(counterexample=verdict.counterexample.to_json()))
