"""One file that holds a program's generic sources, its packages, their lock and its settings."""

import json
import os
import shutil
from pathlib import Path

import nm_core as nm
from nm_core.artifacts import artifact_source, read_artifact, sealed
from nm_core.diagnostics import error, phrase
from nm_core.files import write_files
from nm_core.identity import CONTRACT_VERSION
from nm_core.json_fields import locate
from nm_passes.packages.lock import LOCK, check_entries, integrities, lock_text
from nm_passes.packages.workspace import Workspace
from nm_passes.records import inputs, schema
from nm_passes.records.schema import Compilation, Snapshot

_LONGEST_PATH = 1000


def write_snapshot(path: Path, program: nm.Program) -> Snapshot:
    snapshot = make_snapshot(path, program)
    schema.store(path, snapshot)
    return snapshot


def make_snapshot(path: Path, program: nm.Program) -> Snapshot:
    if not program.ok:
        raise nm.CompileError(*program.diagnostics)
    source, options = inputs.entry_of(program), program.options
    unnamed = "main.nm" if isinstance(program.facts["syntax"], Workspace) else "main.qasm"
    entry = inputs.place_of(source, options) if source.path else unnamed
    sources = {entry: source, **inputs.imports_of(program)}
    for package in inputs.packages_of(program):
        if not package.standard:
            sources |= {
                inputs.place_of(s, options): s for s in (package.manifest, *package.sources)
            }
    draft = Snapshot(
        format=schema.SNAPSHOT,
        contract_version=CONTRACT_VERSION,
        compiler=nm.__version__,
        entry=entry,
        files={name: source.text for name, source in sources.items()},
        lock=inputs.lock_of(program),
        settings=inputs.compilation_of(options),
        integrity="",
    )
    _check_paths(draft, path)
    return sealed(draft)


def read_snapshot(origin: Path | nm.Source) -> Snapshot:
    source = artifact_source(origin, schema.MOST_BYTES)
    snapshot = read_artifact(
        source,
        {schema.SNAPSHOT: Snapshot},
        limit=schema.MOST_BYTES,
        wanted=phrase("record.a-snapshot"),
    )
    _check_paths(snapshot, source)
    check_entries(snapshot.lock, source, "lock")
    if snapshot != sealed(snapshot):
        raise error("record.damaged", name=source.name)
    return snapshot


def unpack(snapshot: Snapshot, folder: Path) -> Path:
    """Makes a new folder into the project that was stored, and gives the path of its entry file."""
    _check_paths(snapshot, folder)
    if os.path.lexists(folder):
        raise error("record.not-empty", path=folder)
    lock = lock_text(integrities(snapshot.lock))
    files = {**snapshot.files, LOCK: lock, "nm.toml": _project_text(snapshot.settings)}
    draft = folder.parent / f".nm-{os.urandom(6).hex()}.tmp"
    try:
        draft.mkdir()
        write_files({draft / name: text for name, text in files.items()}, make_folders=True)
        draft.rename(folder)
    except OSError as failure:
        raise error("file.unwritable", path=folder, reason=failure.strerror) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder / snapshot.entry


def _check_paths(snapshot: Snapshot, origin: Path | nm.Source) -> None:
    """Each path must stay inside the project, and be a file of its own on every system."""

    def refusal(key: str, *field: str, **words: str) -> nm.CompileError:
        if isinstance(origin, Path):
            return error(key, name=origin, **words)
        return error(key, locate(origin, *field), name=origin.name, **words)

    # In this order, a file comes just before any that has its name, or takes it for a folder.
    previous = None
    for parts, name in sorted((name.casefold().split("/"), name) for name in snapshot.files):
        if (
            len(name) > _LONGEST_PATH
            or not name.isprintable()
            or {*name} & {"\\", ":"}
            or any(part.rstrip(". ") in ("", "nm.toml", LOCK) for part in parts)
            or (previous and parts[: len(previous)] == previous)
        ):
            raise refusal(
                "record.bad-path", "files", name, field="files", path=json.dumps(name[:100])
            )
        previous = parts
    if snapshot.entry not in snapshot.files:
        raise refusal("record.no-entry", "entry")


def _project_text(settings: Compilation) -> str:
    features = "".join(f"{feature} = true\n" for feature in sorted(set(settings.features)))
    return f'profile = "{settings.profile}"\n\n[experimental]\n{features}'
