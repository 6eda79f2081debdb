"""An oracle's identity: all that two oracles must share to stand for one another in a record."""

from typing import Final, Literal

from msgspec.structs import replace

from nm_core.artifacts import Closed, Count, Digest, json_digest
from nm_core.ir import OracleKind, Origin, Routine
from nm_core.verdicts import Proof, Tier

ContractVersion = Literal["0.2.0-experimental"]
CONTRACT_VERSION: Final = "0.2.0-experimental"


class Widths(Closed, frozen=True):
    inputs: Count
    outputs: Count
    clean: Count


class Argument(Closed, frozen=True):
    name: str
    value: int


class Identity(Closed, frozen=True):
    contract_version: ContractVersion
    module: str
    name: str
    kind: OracleKind
    package: str | None
    widths: Widths
    arguments: tuple[Argument, ...]
    tier: Tier
    artifact_hash: Digest
    identity: Digest
    """The digest of all the other fields."""


def oracle_identity(oracle: Routine, proof: Proof) -> Identity:
    contract = oracle.contract
    assert contract is not None
    origin = oracle.origin or Origin(oracle.name, "")
    draft = Identity(
        contract_version=CONTRACT_VERSION,
        module=origin.module,
        name=origin.name,
        kind=contract.kind,
        package=origin.package or None,
        widths=Widths(len(contract.inputs), len(contract.outputs), len(contract.clean)),
        arguments=tuple(Argument(*argument) for argument in origin.arguments),
        tier=proof.tier,
        artifact_hash=proof.artifact_hash,
        identity="",
    )
    fields = draft.to_json()
    del fields["identity"]
    return replace(draft, identity=json_digest(fields))
