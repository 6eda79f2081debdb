"""What an artifact says of its composite's gates, gathered without holding them all."""

import hashlib
from itertools import islice

from msgspec import Struct

from nm_core.artifacts import canonical_json
from nm_core.ir import Routine
from nm_core.semantics.flatten import gates
from nm_passes.adapters.schema import Counts

_BATCH = 4096


class Expansion(Struct, frozen=True):
    digest: str
    """Of the canonical JSON list that has each gate's name, targets, controls and angles."""
    counts: Counts
    is_clifford: bool


def expand(composite: Routine) -> Expansion:
    levels, total, two_qubit, controlled, is_clifford = [0] * composite.width, 0, 0, 0, True
    listing, remaining = hashlib.sha256(b"["), gates(composite.body)
    while batch := list(islice(remaining, _BATCH)):
        items = canonical_json([(g.name, g.targets, g.controls, g.angles) for g in batch])[1:-1]
        listing.update(f"{',' * bool(total)}{items}".encode())
        total += len(batch)
        is_clifford = is_clifford and all(gate.is_clifford for gate in batch)
        for gate in batch:
            wires = gate.targets + gate.controls
            two_qubit += len(wires) == 2
            controlled += bool(gate.controls)
            level = 1 + max(map(levels.__getitem__, wires), default=0)
            for wire in wires:
                levels[wire] = level
    listing.update(b"]")
    counts = Counts(total, max(levels), two_qubit, controlled, composite.width)
    return Expansion(f"sha256:{listing.hexdigest()}", counts, is_clifford)
