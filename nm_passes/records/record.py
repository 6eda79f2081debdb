"""The record of one run: what was run, how, and what came of it."""

import math
import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from os.path import relpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

import nm_core as nm
from nm_core.artifacts import artifact_source, read_artifact, text_digest
from nm_core.diagnostics import phrase
from nm_core.identity import CONTRACT_VERSION, oracle_identity
from nm_core.plugins.first_party import ROOT_DISTRIBUTION
from nm_passes.packages.lock import check_entries
from nm_passes.packages.reading import real
from nm_passes.records import schema
from nm_passes.records.inputs import compilation_of, entry_of, imports_of, lock_of
from nm_passes.records.schema import Record

if TYPE_CHECKING:
    from nm_core import RunResult

BackendOptions = Mapping[str, object]


def write_record(
    path: Path,
    program: nm.Program,
    result: "RunResult",
    backend_options: BackendOptions | None = None,
) -> Record:
    """Records what `nm.run` gave for a program, under the backend options that it was given."""
    record = make_record(program, result, backend_options, real(path).parent)
    schema.store(path, record)
    return record


def read_record(path: Path) -> Record:
    source = artifact_source(path, schema.MOST_BYTES)
    record = read_artifact(
        source, {schema.RECORD: Record}, limit=schema.MOST_BYTES, wanted=phrase("record.a-record")
    )
    check_entries(record.packages, source, "packages")
    return record


def make_record(
    program: nm.Program,
    result: "RunResult",
    backend_options: BackendOptions | None = None,
    folder: Path | None = None,
) -> Record:
    """A record that names its source by its path from `folder`, if there is one."""
    module, entry, main = program.module, entry_of(program), program.main.routine
    report: Any = program.to_json()
    instances = {instance.pop("routine"): instance for instance in report["instantiations"]}
    oracles = {o.name: oracle_identity(o, program.proofs[o.name]) for o in module.oracles}
    presets = program.options.project.backend_options.get(result.backend, {})
    in_effect = {**presets, **(backend_options or {})}
    options = {name: _harmless(value) for name, value in in_effect.items()}
    probabilities = None if result.probabilities is None else dict(result.probabilities)
    return Record(
        format=schema.RECORD,
        contract_version=CONTRACT_VERSION,
        versions=_versions(program.registry.find(nm.Backend, result.backend).plugin),
        source=schema.Entry(_path_from(folder, entry.path), text_digest(entry.text)),
        imports={name: text_digest(source.text) for name, source in imports_of(program).items()},
        packages=lock_of(program),
        settings=compilation_of(program.options),
        parameters={name: tuple(map(float, values)) for name, values in module.parameters},
        oracles=oracles,
        instantiations=msgspec.convert(instances, dict[str, schema.Instantiation]),
        specializations=msgspec.convert(
            report["specializations"], tuple[schema.Specialization, ...]
        ),
        qubits=main.width,
        gates=main.budget.gates,
        run=schema.Run(result.backend, result.seed, result.shots, result.precision, options),
        result=schema.Result(result.counts, probabilities, result.truncated, result.rows),
    )


def _harmless(value: object) -> bool | int | float | None:
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return None


def _path_from(folder: Path | None, path: Path | None) -> str | None:
    if folder and path:
        # Two Windows drives have no path between them.
        with suppress(ValueError):
            return Path(relpath(real(path.parent) / path.name, folder)).as_posix()
    return None


def _versions(backend: str) -> dict[str, str]:
    """Ours, and those of all that draws the shots: NumPy, the backend and its libraries."""
    versions = {ROOT_DISTRIBUTION: nm.__version__, "python": platform.python_version()}
    names = {"numpy", backend}
    if backend != ROOT_DISTRIBUTION:
        with suppress(metadata.PackageNotFoundError):
            needed = (line for line in metadata.requires(backend) or () if "extra ==" not in line)
            names.update(re.split(r"[^\w.-]", line)[0] for line in needed)
    for name in sorted(names - versions.keys()):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
