"""The stored forms of records and snapshots. Every later release must read these as they are."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from nm_core.artifacts import Closed, Count, Digest, check_size
from nm_core.diagnostics import error
from nm_core.files import write_files
from nm_core.identity import ContractVersion, Identity
from nm_core.profiles import MOST_SHOTS
from nm_passes.packages.lock import Locked

RECORD = "nm-experiment@0.1"
SNAPSHOT = "nm-snapshot@0.1"
MOST_BYTES = 128 << 20

Feature = Literal["comptimeConst", "genericOracles", "genericSimon", "oracleAdapters"]


class Compilation(Closed, frozen=True, omit_defaults=True):
    """The settings in effect, whether from `nm.toml` or from flags."""

    features: tuple[Feature, ...]
    profile: Literal["full", "frozen"]
    params: dict[str, str | int | float | tuple[float, ...]]
    add_passes: tuple[str, ...]
    replace_passes: dict[str, str]
    drop_passes: tuple[str, ...]
    pass_options: dict[str, dict[str, object]] = field(default_factory=dict)


class Entry(Closed, frozen=True):
    path: Annotated[str, Meta(pattern=r"^[^\x00]+\Z")] | None
    """From the record's own folder."""
    integrity: Digest


class Instantiation(Closed, frozen=True):
    name: str
    kind: str
    arguments: dict[str, int]
    width: Count
    gates: Count


class Specialization(Closed, frozen=True):
    package: str
    facade: str
    arguments: tuple[int, ...]
    export: str


class Run(Closed, frozen=True):
    backend: str
    seed: int
    shots: Annotated[int, Meta(ge=1, le=MOST_SHOTS)]
    precision: Literal["single", "double"]
    backend_options: dict[str, bool | int | float | None]
    """`None` stands for any other value, which might be a credential."""


class Result(Closed, frozen=True):
    counts: dict[str, Count]
    probabilities: dict[str, float] | None
    truncated: bool
    rows: tuple[str, ...] | None


class Record(Closed, frozen=True):
    format: str
    contract_version: ContractVersion
    versions: dict[str, str]
    source: Entry
    imports: dict[str, Digest]
    """The other files of the workspace, by their paths in it."""
    packages: tuple[Locked, ...]
    settings: Compilation
    parameters: dict[str, tuple[float, ...]]
    oracles: dict[str, Identity]
    instantiations: dict[str, Instantiation]
    """Both by the name of the concrete routine."""
    specializations: tuple[Specialization, ...]
    qubits: Count
    gates: Count
    run: Run
    result: Result


class Snapshot(Closed, frozen=True):
    format: str
    contract_version: ContractVersion
    compiler: str
    entry: str
    files: dict[str, str]
    lock: tuple[Locked, ...]
    settings: Compilation
    integrity: Digest


def store(path: Path, document: Record | Snapshot) -> None:
    """Writes nothing that the reader would refuse for its size."""
    text = document.to_text()
    try:
        text.encode()
    except UnicodeEncodeError:
        raise error("record.not-text", name=path) from None
    check_size(text, path, MOST_BYTES)
    write_files({path: text})
