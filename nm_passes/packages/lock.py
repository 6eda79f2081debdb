"""The format of `nm.lock`, which the standard library's pins share."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from nm_core.artifacts import Digest, canonical_json, read_artifact
from nm_core.diagnostics import error
from nm_passes.packages.package import is_identity

FORMAT = "nm-lock@0.1"
LOCK = "nm.lock"


class Locked(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    version: str
    integrity: Digest


class Lock(Struct, frozen=True, forbid_unknown_fields=True):
    format: str
    packages: tuple[Locked, ...]


def read_lock(path: Path) -> dict[str, str]:
    """Each locked package's integrity, by its `name@version`."""
    return integrities(read_artifact(path, {FORMAT: Lock}).packages, str(path))


def integrities(packages: Iterable[Locked], file: str, field: str = "packages") -> dict[str, str]:
    locked: dict[str, str] = {}
    for index, entry in enumerate(packages):
        identity = f"{entry.name}@{entry.version}"
        if not is_identity(entry.name, entry.version):
            raise error(
                "package.lock-identity", file=file, entry=f"{field}[{index}]", name=identity[:100]
            )
        if locked.setdefault(identity, entry.integrity) != entry.integrity:
            raise error("package.lock-twice", file=file, entry=f"{field}[{index}]", name=identity)
    return locked


def entries(locked: Mapping[str, str]) -> tuple[Locked, ...]:
    parts = ((identity.partition("@"), digest) for identity, digest in sorted(locked.items()))
    return tuple(Locked(name, version, digest) for (name, _, version), digest in parts)


def lock_text(locked: Mapping[str, str]) -> str:
    """Canonical JSON, spread over lines so that version control can merge it."""
    document = msgspec.to_builtins(Lock(FORMAT, entries(locked)))
    return msgspec.json.format(canonical_json(document), indent=2) + "\n"
