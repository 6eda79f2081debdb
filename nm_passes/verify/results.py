"""What a tier can conclude about a contract, before any of it is put into words."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from nm_core.diagnostics import Phrase
from nm_core.verdicts import Fault, Tier
from nm_passes.logic import Effort, Function

MOST_GATES = 5_000_000
"""No method expands more. Only the exhaustive tier, which works on the tree, judges more."""


class Established(Struct, frozen=True):
    """The contract holds, for this function."""

    tier: Tier
    function: Callable[[Effort], Function]
    artifact: Mapping[str, object] | None = None
    """`None` stands for the canonical circuit."""
    error_bound: float = 0.0
    shape: object = None
    """Two results with equal shapes, other than `None`, have the same function."""


class Finding(Struct, frozen=True):
    """The contract fails on one basis input, in which bit i is wire i."""

    fault: Fault
    input: int
    wire: int | None
    expected: int | complex
    actual: int | complex
    probability: float = 1.0
    replayed: bool = True


class Unknown(Struct, frozen=True):
    reason: Phrase


Result = Established | Finding | Unknown
