"""The sidecar document, in both of its versions."""

from typing import Any, Literal

import msgspec
from msgspec.structs import asdict

from nm_core.artifacts import Count, Digest, json_digest
from nm_core.identity import Argument, Identity
from nm_passes.sidecar.format.carrier import Carrier, StatementSpan
from nm_passes.sidecar.format.comptime import ComptimeRecord
from nm_passes.sidecar.format.listing import Listing
from nm_passes.sidecar.format.records import Record

FORMAT = "nm-qasm3-sidecar@0.2"
FIRST_FORMAT = "nm-qasm3-sidecar@0.1"
MOST_BYTES = 128 << 20


class Features(Record, frozen=True):
    generic_oracles: bool
    comptime_const: bool
    oracle_adapters: bool
    generic_simon: bool


class Declaration(Record, frozen=True):
    """An oracle, an algorithm, or any other routine with const parameters."""

    name: str
    keyword: str
    module: str
    package: str | None
    const_parameters: tuple[str, ...]
    file: str
    line: Count


class Instantiation(Record, frozen=True):
    routine: str
    declaration: Count
    """Its place among the declarations."""
    arguments: tuple[Argument, ...]
    width: Count


class OracleSite(Record, frozen=True):
    """A plain call of an oracle in the listing, from which its artifact can be made again."""

    span: StatementSpan
    qubits: tuple[Count, ...]
    inputs: tuple[Count, ...]
    """Places in `qubits`, as are `outputs` and `clean`."""
    outputs: tuple[Count, ...]
    clean: tuple[Count, ...]


class Oracle(Record, frozen=True):
    routine: str
    identity: Identity
    artifact: dict[str, Any]
    """Closed by its hash."""
    site: OracleSite | None = None


class Precondition(Record, frozen=True):
    promise: str
    algorithm: str
    oracle: str
    findings: dict[str, Any]
    """Whatever the promise's own check recorded."""


class Selection(Record, frozen=True):
    package: str
    facade: str
    arguments: tuple[int, ...]
    export: str


class SourceRun(Record, frozen=True):
    """From statement `statement` of the listing, and `qasm_statement` of the file, to the next."""

    statement: Count
    qasm_statement: Count
    routine: str
    file: str
    line: Count


class _Common(Record, frozen=True):
    format: str
    integrity: Digest
    """Of the document without this field and `format`. It shows a change, and is no signature."""
    qasm_digest: Digest
    features: Features
    profile: Literal["full", "frozen"]
    declarations: tuple[Declaration, ...]
    instantiations: tuple[Instantiation, ...]
    oracles: tuple[Oracle, ...]
    preconditions: tuple[Precondition, ...]
    selections: tuple[Selection, ...]
    comptime: ComptimeRecord
    source_map: tuple[SourceRun, ...]
    program: Listing

    def digest(self) -> str:
        content = msgspec.to_builtins(self)
        del content["format"], content["integrity"]
        return json_digest(content)


class FirstSidecar(_Common, frozen=True):
    """Version 0.1, which has no carrier."""

    format: Literal["nm-qasm3-sidecar@0.1"]


class Sidecar(_Common, frozen=True):
    """Version 0.2."""

    format: Literal["nm-qasm3-sidecar@0.2"]
    comptime_structures: Carrier | None = None


def as_current(first: FirstSidecar) -> Sidecar:
    return Sidecar(**{**asdict(first), "format": FORMAT})


def json_schema() -> dict[str, Any]:
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": FORMAT, **msgspec.json.schema(Sidecar)}
