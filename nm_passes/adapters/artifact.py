"""Makes an adapter's artifact from its source, and checks one by making it again."""

from pathlib import Path
from typing import Literal, Unpack

from msgspec.structs import replace

import nm_core as nm
from nm_core import ir
from nm_core.artifacts import artifact_source, read_artifact, sealed, text_digest
from nm_core.diagnostics import diagnostic, error
from nm_core.features import ORACLE_ADAPTERS
from nm_core.identity import CONTRACT_VERSION, oracle_identity
from nm_core.json_fields import differences, field_name, locate
from nm_core.options import Options, Settings
from nm_core.profiles import TOLERANCE
from nm_core.verdicts import Proof, Terms
from nm_passes.adapters import schema
from nm_passes.adapters.expansion import expand
from nm_passes.adapters.schema import AdapterArtifact
from nm_passes.packages.workspace import Workspace
from nm_passes.verify import decide
from nm_passes.verify.adapters import judge_adapter

Requested = Literal["auto", "statevector", "stabilizer"]

_MOST_BYTES = 1 << 16
_BAD_ARTIFACT = "NM-ADAPTER-009"


def make_artifact(
    file: Path,
    name: str | None = None,
    backend: Requested = "auto",
    timeout: float | None = None,
    **settings: Unpack[Settings],
) -> AdapterArtifact:
    """Proves one adapter of a file, and describes it. Anything short of a proof raises."""
    runner = nm.Compiler().start(file, **settings)
    context = runner.context
    if not context.options.has(ORACLE_ADAPTERS):
        raise nm.CompileError(ORACLE_ADAPTERS.refusal("`nm adapter`", None))
    try:
        runner.reach("module")
        composite = _chosen(runner.facts["module"], name, file)
        proofs = _prove(composite, context, Terms(timeout=timeout))
        workspace = runner.facts["syntax"]
        return sealed(_described(composite, *proofs, workspace, context.options, backend))
    except KeyboardInterrupt:
        raise error("adapter.cancelled") from None


def read_adapter_artifact(origin: Path | nm.Source) -> AdapterArtifact:
    """An artifact that fits its schema and its own digest."""
    source = artifact_source(origin, _MOST_BYTES, _BAD_ARTIFACT)
    artifact = read_artifact(source, {schema.FORMAT: AdapterArtifact}, code=_BAD_ARTIFACT)
    if sealed(artifact) != artifact:
        raise error("adapter.damaged", locate(source, "integrity"), path=source.name)
    return artifact


def check_artifact(path: Path, file: Path, **settings: Unpack[Settings]) -> AdapterArtifact:
    """Proves the adapter again, under the artifact's profile, and compares every field."""
    source = artifact_source(path, _MOST_BYTES, _BAD_ARTIFACT)
    stored = read_adapter_artifact(source)
    settings["profile"] = stored.versions.profile
    fresh = make_artifact(file, stored.name, stored.backends.requested, **settings)
    # A later compiler, or one with more features on, may confirm what an earlier one proved.
    versions = replace(
        fresh.versions, compiler=stored.versions.compiler, features=stored.versions.features
    )
    fresh = replace(fresh, versions=versions, integrity=stored.integrity)
    if fields := [field for field, _, _ in differences(stored.to_json(), fresh.to_json())]:
        names = ", ".join(map(field_name, fields))
        raise error("adapter.drift", locate(source, *fields[0]), fields=names)
    return stored


def _chosen(module: ir.Module, name: str | None, file: Path) -> ir.Routine:
    adapters = [(o, o.origin) for o in module.oracles if o.origin and o.origin.kind == "derive"]
    if not adapters:
        raise error("adapter.none", file=file)
    matching = [oracle for oracle, origin in adapters if name in (None, origin.name, oracle.name)]
    if len(matching) != 1:
        known = ", ".join(f"`{oracle.name}`" for oracle, _ in adapters)
        raise error("adapter.choose", file=file, count=len(matching), known=known)
    return matching[0]


def _prove(composite: ir.Routine, context: nm.Context, terms: Terms) -> tuple[Proof, Proof]:
    (source,) = composite.callees
    of_source = decide(source, context, None, terms)
    reasons = [found for found in of_source.diagnostics if found.severity == "error"]
    if of_source.verdict == "undecided":
        late = diagnostic("adapter.undecided", composite.span, name=composite.name)
        raise nm.CompileError(late, *reasons)
    proofs = {source.name: of_source.proof} if of_source.proof else {}
    whole = judge_adapter(composite, proofs, context, terms)
    if whole.proof is None:
        raise nm.CompileError(*whole.diagnostics, *reasons)
    return proofs[source.name], whole.proof


def _described(
    composite: ir.Routine,
    of_source: Proof,
    proof: Proof,
    workspace: Workspace,
    options: Options,
    backend: Requested,
) -> AdapterArtifact:
    (source,) = composite.callees
    assert source.contract is not None
    assert composite.span is not None
    scratch = len(source.contract.clean)
    expanded = expand(composite)
    return AdapterArtifact(
        format=schema.FORMAT,
        name=composite.name,
        source=_source_oracle(source, of_source, workspace),
        data_width=len(source.contract.inputs),
        scratch_width=scratch,
        resources=("MinusAncilla<1>", *([f"CleanAncilla<{scratch}>"] if scratch else [])),
        digests=schema.Digests(
            source=text_digest(composite.span.source.text),
            specialization=oracle_identity(composite, proof).identity,
            expanded_circuit=expanded.digest,
        ),
        verification=schema.Verification("proved", proof.tier, proof.artifact_hash),
        counts=expanded.counts,
        backends=_backends(backend, expanded.is_clifford, composite.width, options),
        versions=schema.Versions(
            compiler=nm.__version__,
            contract=CONTRACT_VERSION,
            verifier=schema.VERIFIER,
            tolerance=TOLERANCE,
            profile="frozen" if options.profile.to_the_letter else "full",
            features=tuple(sorted(options.features)),
        ),
        integrity="",
    )


def _source_oracle(source: ir.Routine, proof: Proof, workspace: Workspace) -> schema.SourceOracle:
    assert source.origin is not None
    assert source.span is not None
    package = source.origin.package
    digests = {loaded.identity: loaded.integrity for loaded in workspace.packages}
    return schema.SourceOracle(
        package=package or None,
        export=source.origin.label,
        integrity=digests[package] if package else text_digest(source.span.source.text),
        identity=oracle_identity(source, proof).identity,
        tier=proof.tier,
        artifact_hash=proof.artifact_hash,
    )


def _backends(
    requested: Requested, is_clifford: bool, width: int, options: Options
) -> schema.Backends:
    profile = options.profile
    if requested != "statevector" and is_clifford and width <= (profile.stabilizer_qubits or width):
        return schema.Backends(requested, "stabilizer")
    fits = requested != "stabilizer" and width <= (profile.statevector_qubits or width)
    return schema.Backends(requested, "statevector" if fits else None)
