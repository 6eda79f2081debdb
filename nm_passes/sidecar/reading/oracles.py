"""Checks the record of each oracle, by making as much of it again as its gates allow."""

import msgspec
from msgspec.structs import replace

from nm_core import CompileError, Context, Promise, ir
from nm_core.artifacts import json_digest
from nm_core.plugins.loading import blaming, load
from nm_core.verdicts import CallSite, Proof
from nm_passes.logic import Effort
from nm_passes.sidecar.format.listing import Barrier, GateCall, Listing
from nm_passes.sidecar.format.records import inconsistent
from nm_passes.sidecar.format.schema import Oracle, Sidecar
from nm_passes.sidecar.reading.rebuilding import Rebuilder
from nm_passes.verify import decide
from nm_passes.verify.canonical import circuit_artifact

_CHECKED_AGAIN = ("affine", "constant_or_balanced")


def check_oracles(sidecar: Sidecar, rebuilder: Rebuilder, context: Context) -> None:
    routines = {instance.routine: instance for instance in sidecar.instantiations}
    if any(instance.declaration >= len(sidecar.declarations) for instance in routines.values()):
        raise inconsistent("dangling", name="declarations")
    remade = {}
    for oracle in sidecar.oracles:
        identity, name = oracle.identity, oracle.routine[:100]
        fields = msgspec.to_builtins(identity)
        if fields.pop("identity") != json_digest(fields):
            raise inconsistent("wrong-identity", name=name)
        instance = routines.get(oracle.routine)
        declared = instance and (
            sidecar.declarations[instance.declaration].name,
            instance.arguments,
        )
        if declared != (identity.name, identity.arguments):
            raise inconsistent("wrong-identity", name=name)
        found = remade_oracle(oracle, sidecar.program, rebuilder, context) if oracle.site else None
        if json_digest(oracle.artifact) != identity.artifact_hash or (oracle.site and not found):
            raise inconsistent("wrong-artifact", name=name)
        remade[oracle.routine] = found
    for promised in sidecar.preconditions:
        if promised.oracle not in remade or promised.algorithm not in routines:
            raise inconsistent("dangling", name="preconditions")
        routine, proof = remade[promised.oracle] or (None, None)
        if routine and proof and promised.promise in _CHECKED_AGAIN:
            _check_promise(promised.promise, routine, proof, context)


def remade_oracle(
    oracle: Oracle, listing: Listing, rebuilder: Rebuilder, context: Context
) -> tuple[ir.Routine, Proof | None] | None:
    """The oracle from the statements of its site, if they give its artifact.

    A symbolic artifact is the digest of the gates, so that takes no second proof.
    """
    routine = _routine_at(oracle, listing, rebuilder)
    if routine is None or routine.contract is None:
        return None
    if oracle.identity.tier == "symbolic":
        proof, artifact = None, circuit_artifact(routine, routine.contract, Effort())
        found = json_digest(artifact)
    else:
        proof = decide(routine, context).proof
        found = proof.artifact_hash if proof and proof.tier == oracle.identity.tier else ""
    return (routine, proof) if found == oracle.identity.artifact_hash else None


def _routine_at(oracle: Oracle, listing: Listing, rebuilder: Rebuilder) -> ir.Routine | None:
    site, widths = oracle.site, oracle.identity.widths
    assert site is not None
    wire_of = {qubit: wire for wire, qubit in enumerate(site.qubits)}
    roles = site.inputs + site.outputs + site.clean
    sizes = tuple(map(len, (site.inputs, site.outputs, site.clean)))
    if sizes != (widths.inputs, widths.outputs, widths.clean) or len(wire_of) < len(site.qubits):
        return None
    if len(set(roles)) < len(roles) or max(roles, default=0) >= len(site.qubits):
        return None
    gates = []
    for step in listing.statements[site.span.indices]:
        if type(step) is GateCall and all(qubit in wire_of for qubit in step.qubits):
            gates.append(rebuilder.gate(replace(step, qubits=tuple(map(wire_of.get, step.qubits)))))
        elif type(step) is not Barrier:
            return None
    contract = ir.Contract(oracle.identity.kind, site.inputs, site.outputs, site.clean)
    return ir.Routine(oracle.routine, len(site.qubits), tuple(gates), contract=contract)


def _check_promise(name: str, oracle: ir.Routine, proof: Proof, context: Context) -> None:
    promise, own = context.registry.find(Promise, name), Context(context.options, context.registry)
    site = CallSite(ir.Obligation(name, oracle.name, ""), ir.Routine("", 0, ()), oracle, proof)
    try:
        with blaming(promise):
            load(promise.check)(site, own)
    except CompileError as refusal:
        own.report(*refusal.diagnostics)
    if own.log.has_errors:
        raise inconsistent("broken-promise", promise=name, name=oracle.name[:100])
