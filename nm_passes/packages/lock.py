"""The format of `nm.lock`, which the standard library's pins share."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from nm_core import Source
from nm_core.artifacts import MOST_BYTES, Closed, Digest, artifact_source, read_artifact
from nm_core.diagnostics import error
from nm_core.json_fields import locate
from nm_passes.packages.package import is_identity

FORMAT = "nm-lock@0.1"
LOCK = "nm.lock"


class Locked(Closed, frozen=True):
    name: str
    version: str
    integrity: Digest

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.version}"


class Lock(Closed, frozen=True):
    format: str
    packages: tuple[Locked, ...]


def read_lock(path: Path) -> dict[str, str]:
    """Each locked package's integrity, by its `name@version`."""
    source = artifact_source(path, MOST_BYTES)
    packages = read_artifact(source, {FORMAT: Lock}).packages
    check_entries(packages, source, "packages")
    return integrities(packages)


def check_entries(packages: Iterable[Locked], source: Source, field: str) -> None:
    """Refuses a stored list with a name that no import could spell, or two digests for one."""
    seen: dict[str, str] = {}
    for index, entry in enumerate(packages):
        if not is_identity(entry.name, entry.version):
            key = "package.lock-identity"
        elif seen.setdefault(entry.identity, entry.integrity) != entry.integrity:
            key = "package.lock-twice"
        else:
            continue
        words = {"file": source.name, "entry": f"{field}[{index}]", "name": entry.identity[:250]}
        raise error(key, locate(source, field, index, "name"), **words)


def integrities(packages: Iterable[Locked]) -> dict[str, str]:
    return {entry.identity: entry.integrity for entry in packages}


def entries(locked: Mapping[str, str]) -> tuple[Locked, ...]:
    parts = ((identity.partition("@"), digest) for identity, digest in sorted(locked.items()))
    return tuple(Locked(name, version, digest) for (name, _, version), digest in parts)


def lock_text(locked: Mapping[str, str]) -> str:
    """Canonical JSON, spread over lines so that version control can merge it."""
    return msgspec.json.format(Lock(FORMAT, entries(locked)).to_text(), indent=2) + "\n"
