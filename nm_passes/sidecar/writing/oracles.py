"""The sidecar's record of each oracle."""

from collections.abc import Mapping

from msgspec.structs import replace

from nm_core import Context, Program
from nm_core.identity import oracle_identity
from nm_passes.sidecar.format.listing import Listing
from nm_passes.sidecar.format.schema import Oracle, OracleSite
from nm_passes.sidecar.reading.oracles import remade_oracle
from nm_passes.sidecar.reading.rebuilding import Rebuilder
from nm_passes.sidecar.writing.expansion import ExpandedCall


def oracle_records(
    program: Program, calls: Mapping[str, ExpandedCall], listing: Listing, rebuilder: Rebuilder
) -> tuple[Oracle, ...]:
    context, records = Context(program.options, program.registry), []
    for oracle in program.module.oracles:
        proof, contract = program.proofs[oracle.name], oracle.contract
        identity = oracle_identity(oracle, proof)
        record = Oracle(oracle.name, identity, dict(proof.artifact))
        if contract and (call := calls.get(oracle.name)):
            roles = contract.inputs, contract.outputs, contract.clean
            sited = replace(record, site=OracleSite(call.span, call.wires, *roles))
            # A proof that leant on the routine's structure may have no twin in its bare gates.
            if remade_oracle(sited, listing, rebuilder, context):
                record = sited
        records.append(record)
    return tuple(records)
