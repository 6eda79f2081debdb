"""The artifact of a symbolic proof: the digest of the oracle's canonical circuit."""

import hashlib
from itertools import islice

from msgspec.msgpack import encode

from nm_core.ir import Contract, Routine
from nm_core.semantics.flatten import gates
from nm_passes.logic import Effort

_GATES_AT_ONCE = 4096


def circuit_artifact(oracle: Routine, contract: Contract, effort: Effort) -> dict[str, object]:
    """The gates in order, whatever loops, calls and names they were written with."""
    digest = hashlib.sha256()
    stream = gates(oracle.body)
    while batch := [
        (gate.name, gate.targets, sorted(gate.controls), gate.angles)
        for gate in islice(stream, _GATES_AT_ONCE)
    ]:
        effort.spend(2 * len(batch))
        digest.update(encode(batch))
    return {
        "form": "circuit",
        "width": oracle.width,
        "roles": [list(contract.inputs), list(contract.outputs), list(contract.clean)],
        "gates": oracle.budget.gates,
        "digest": f"sha256:{digest.hexdigest()}",
    }
