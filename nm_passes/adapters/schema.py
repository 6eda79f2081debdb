"""The closed schema of `nm-oracle-adapter@0.1`."""

from typing import Annotated, Literal

from msgspec import Meta

from nm_core.artifacts import Closed, Count, Digest
from nm_core.verdicts import Tier

FORMAT = "nm-oracle-adapter@0.1"
VERIFIER = "0.1"


class SourceOracle(Closed, frozen=True):
    package: str | None
    export: str
    integrity: Digest
    """Of its package or, outside one, of the file that declares it."""
    identity: Digest
    tier: Tier
    artifact_hash: Digest


class Digests(Closed, frozen=True):
    source: Digest
    specialization: Digest
    expanded_circuit: Digest


class Verification(Closed, frozen=True):
    result: Literal["proved"]
    tier: Tier
    digest: Digest


class Counts(Closed, frozen=True):
    """Of the composite: the source between the making and the release of its carrier."""

    gates: Count
    depth: Count
    two_qubit_gates: Count
    controlled_gates: Count
    live_qubits: Count


class Backends(Closed, frozen=True):
    requested: Literal["auto", "statevector", "stabilizer"]
    effective: Literal["statevector", "stabilizer"] | None
    """What the composite's gates and the profile's ceilings admit, whatever the machine."""


class Versions(Closed, frozen=True):
    compiler: str
    contract: str
    verifier: str
    tolerance: float
    profile: Literal["full", "frozen"]
    features: Annotated[tuple[str, ...], Meta(max_length=16)]


class AdapterArtifact(Closed, frozen=True):
    format: str
    name: str
    """As declared, with its const arguments."""
    source: SourceOracle
    data_width: Count
    scratch_width: Count
    resources: Annotated[tuple[str, ...], Meta(max_length=2)]
    digests: Digests
    verification: Verification
    counts: Counts
    backends: Backends
    versions: Versions
    integrity: str
    """The digest of all the other fields."""
