"""An oracle's identity: all that two oracles must share to stand for one another in a record."""

from nm_core.artifacts import json_digest
from nm_core.ir import Origin, Routine
from nm_core.verdicts import Proof

CONTRACT_VERSION = "0.2.0-experimental"


def oracle_identity(oracle: Routine, proof: Proof) -> dict[str, object]:
    """The identity's fields, with their digest under `identity`."""
    contract = oracle.contract
    assert contract is not None
    origin = oracle.origin or Origin(oracle.name, "")
    fields: dict[str, object] = {
        "contractVersion": CONTRACT_VERSION,
        "module": origin.module,
        "name": origin.name,
        "kind": contract.kind,
        "package": origin.package or None,
        "widths": {
            "inputs": len(contract.inputs),
            "outputs": len(contract.outputs),
            "clean": len(contract.clean),
        },
        "arguments": [{"name": name, "value": value} for name, value in origin.arguments],
        "tier": proof.tier,
        "artifactHash": proof.artifact_hash,
    }
    return {**fields, "identity": json_digest(fields)}
