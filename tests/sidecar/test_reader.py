"""Each hostile sidecar has a correct digest, so only working things out again can refuse it."""

import json
from pathlib import Path

import pytest

import nm_core as nm
from nm_core.artifacts import json_digest, text_digest
from nm_passes.sidecar import (
    FirstSidecar,
    import_qasm,
    json_schema,
    migrate_sidecar,
    read_sidecar,
    sidecar_text,
)
from nm_passes.sidecar.format.schema import MOST_BYTES
from tests.sidecar.programs import SEARCH, STRUCTURED, compiled, edited, exported, resealed

STORED = Path(__file__).parent / "stored"
NODES = "comptimeStructures.nodes"
VECTOR, RANGE, REPEAT = (f"{NODES}.{i}" for i in range(3))
CAPPED = "fn main() {\n let q = qreg[1];\n repeat 40 { X(q[0]); }\n}"


def refusal(source, edits, **settings):
    qasm, sidecar = exported(source, **settings)
    read_sidecar(resealed(json.loads(sidecar)), qasm)
    with pytest.raises(nm.CompileError) as raised:
        import_qasm(qasm, resealed(edited(sidecar, edits)))
    (found,) = raised.value.diagnostics
    assert found.code == "NM-ORACLE-012"
    return found


def element(name, index):
    return {"kind": "vector-element", "name": name, "index": index}


@pytest.mark.parametrize(
    ("rule", "edits"),
    [
        (1, {"comptimeStructures.contractVersion": "0.2.0-experimental"}),
        (1, {"comptimeStructures.experimental": False}),
        (1, {f"{RANGE}.source": "for i in 0..3 { }"}),
        (1, {f"{REPEAT}.kind": "while"}),
        (1, {f"{REPEAT}.body.1.gate": "H(q[0]); X"}),
        (1, {f"{REPEAT}.body.0.angles.0": {"kind": "call", "name": "sin"}}),
        (1, {f"{REPEAT}.expansionSpan.statementCount": -1}),
        (2, {NODES: lambda nodes: nodes[::-1]}),
        (2, {f"{REPEAT}.expansionSpan.statementStart": lambda start: start - 1}),
        (2, {f"{REPEAT}.expansionSpan.statementCount": 10**9}),
        (2, {f"{RANGE}.expansionSpan.statementCount": 0}),
        (3, {f"{REPEAT}.line": 99}),
        (3, {f"{REPEAT}.count.sourceExpression": "6"}),
        (3, {f"{RANGE}.endExclusive.referencedConstants": []}),
        (3, {NODES: lambda nodes: nodes[:2]}),
        (4, {f"{VECTOR}.elements.0.value": 0.10000000000000002}),
        (4, {f"{VECTOR}.elements": lambda elements: elements[:1]}),
        (4, {f"{VECTOR}.scalarNames": ["w_1", "w_0"]}),
        (4, {f"{VECTOR}.elements.0": element("w", 0)}),
        (4, {f"{VECTOR}.elements.0": {"kind": "induction", "name": "i"}}),
        (5, {f"{REPEAT}.effectiveIterations": 5}),
        (5, {f"{REPEAT}.body.1.gate": "X"}),
        (5, {f"{REPEAT}.body.1.targets.0": {"register": "q"}}),
        (5, {f"{REPEAT}.body.1.targets.0.index": {"kind": "induction", "offset": 2}}),
        (5, {"program.statements.-2.qubits": [1]}),
        (6, {f"{RANGE}.effectiveIterations": 10**18}),
        (6, {f"{RANGE}.body.0.targets.1.index.offset": 2}),
        (6, {f"{RANGE}.body.0.targets.0.register": "r"}),
        (6, {f"{RANGE}.body.1.angles.0.operator": "+"}),
        (6, {f"{RANGE}.variable": "j"}),
        (7, {f"{RANGE}.body.1.angles.0.right": element("w", 2)}),
        (7, {f"{RANGE}.body.1.angles.0.right": element("v", 0)}),
        (7, {f"{VECTOR}.name": "theta"}),
    ],
)
def test_each_rule_of_the_carrier(rule, edits):
    found = refusal(STRUCTURED, edits)
    assert found.data == {"reason": "comptime-structure-provenance-invalid", "rule": rule}


@pytest.mark.parametrize(
    "edits", [{"comptime.diagnostics": []}, {"comptime.diagnostics.0.effective": 40}]
)
def test_rule_eight_wants_the_cap_warning(edits):
    assert refusal(CAPPED, edits, profile="frozen").data["rule"] == 8


def test_a_cap_holds_only_under_the_profile_that_has_it():
    assert refusal(CAPPED, {"profile": "full"}, profile="frozen").data["rule"] == 5


def test_a_template_may_name_a_whole_register():
    qasm, sidecar = exported("fn main() { let q = qreg[3]; repeat 2 { H(q); } }")
    whole = [{"gate": "H", "targets": [{"register": "q"}], "angles": []}]
    assert (
        "    H(q);" in import_qasm(qasm, resealed(edited(sidecar, {f"{NODES}.0.body": whole}))).text
    )


@pytest.mark.parametrize(
    ("edits", "why"),
    [
        ({"comptime.constants.0.source.foldedValue": 5}, "recorded value"),
        ({"comptime.constants": lambda constants: constants[::-1]}, "recorded value"),
        ({"comptime.constants.1.source.referencedConstants": []}, "recorded value"),
        ({"comptime.constants.0.source.sourceExpression": "4; fn f() { }"}, "recorded value"),
        ({"comptime.constants.0.source.sourceExpression": "4 // "}, "recorded value"),
        ({"comptime.constants.0.source.sourceExpression": "9 ** 9 ** 9"}, "recorded value"),
        ({"program.qubits.0.name": "q = qreg[1]; let p"}, "free N/M name"),
        ({"program.qubits.0.name": "N"}, "free N/M name"),
        ({"program.qubits.0.size": 5}, "does not stand for 5"),
        ({"program.shots.count": 7}, "does not stand for 7"),
        ({"program.statements.3.gate": "Rx"}, "do not give the circuit"),
        ({"program.statements.0.value": 0.31}, "do not give the circuit"),
        ({"program.statements.3.qubits": [4]}, "wrong operands"),
        ({"program.statements.3.angles.0.name": "nowhere"}, "no finite value"),
        ({"program.result.operands.0.index": 3}, "no bit 3"),
        ({"program.result.operator": "eval"}, "`eval` does not apply"),
        ({"sourceMap.1.qasmStatement": 0}, "sourceMap"),
        ({"features.genericOracles": False}, "features"),
    ],
)
def test_the_rest_is_worked_out_again(edits, why):
    assert why in refusal(STRUCTURED, edits).message


def test_a_size_is_held_to_the_profile():
    source = "fn main() { let q = qreg[101]; }"
    assert "limits" in refusal(source, {"profile": "frozen"}).message


def test_a_digest_made_for_another_circuit_does_not_bind_it():
    qasm, sidecar = exported(STRUCTURED)
    other = qasm.replace("h q[2];", "x q[2];", 1)
    with pytest.raises(nm.CompileError, match="do not give the circuit"):
        read_sidecar(resealed(edited(sidecar, {"qasmDigest": text_digest(other)})), other)


def test_what_it_records_of_oracles():
    program, (qasm, text) = compiled(SEARCH), exported(SEARCH)
    sidecar, report = read_sidecar(text, qasm), program.to_json()
    assert {o.identity.identity for o in sidecar.oracles} == {
        o["identity"] for o in report["oracles"]
    }
    assert {o.identity.tier for o in sidecar.oracles} == {"structural", "exhaustive", "symbolic"}
    assert all(oracle.site for oracle in sidecar.oracles)
    (parity,) = [i for i in sidecar.instantiations if i.routine == "parity<5>"]
    assert sidecar.declarations[parity.declaration].const_parameters == ("N",)
    assert [(p.promise, p.oracle) for p in sidecar.preconditions] == [("affine", "parity<5>")]
    assert [(s.package, s.facade, s.arguments, s.export) for s in sidecar.selections] == [
        ("algorithms.grover_primitives@0.2", "diffusion", (2,), "diffusion2")
    ]


def test_the_source_map_leads_from_the_file_to_the_source():
    qasm, text = exported(STRUCTURED)
    statements = qasm.split("\n\n")[-1].splitlines()
    lines = STRUCTURED.splitlines()
    opening = {"Ry": "ry", "CNOT": "cx", "Rx": "rx", "RZZ": "cx", "H": "h", "let": "result"}
    runs = read_sidecar(text, qasm).source_map
    assert len(runs) == 20
    for run in runs:
        word = lines[run.line - 1].replace("(", " ").split()[0]
        assert statements[run.qasm_statement].startswith(opening[word])


def with_artifact(change):
    """An oracle's record with another artifact, and with every hash made to fit."""

    def edit(oracle):
        artifact = change(oracle["artifact"])
        fields = {**oracle["identity"], "artifactHash": json_digest(artifact)}
        del fields["identity"]
        return {
            **oracle,
            "artifact": artifact,
            "identity": {**fields, "identity": json_digest(fields)},
        }

    return edit


@pytest.mark.parametrize("place", range(3))
def test_an_oracle_is_bound_to_its_hashes_and_its_gates(place):
    oracle = f"oracles.{place}"
    assert "identity" in refusal(SEARCH, {f"{oracle}.identity.module": "other"}).message
    assert "artifact" in refusal(SEARCH, {f"{oracle}.artifact.form": "other"}).message
    forged = with_artifact(lambda artifact: {**artifact, "inputs": 1})
    assert "artifact" in refusal(SEARCH, {oracle: forged}).message


def test_a_promise_is_checked_again():
    source = SEARCH.replace("ctrl(x) @ X(out)", "CCNOT(x[0], x[1], out[0])")
    assert "promise `affine`" in refusal(source, {"preconditions.0.oracle": "all_ones"}).message


def test_too_large_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(nm.CompileError, match=r"NM-ORACLE-012.*larger than the limit"):
        read_sidecar(tmp_path / "big.json", "")


def stored(name):
    return (STORED / f"{name}.json").read_text(), (STORED / f"{name}.qasm").read_text()


@pytest.mark.parametrize(
    "name", ["structured-0.2", "search-0.2", "every-gate-0.2", "branches-0.2", "plain-0.1"]
)
def test_stored_sidecars_still_open_whole(name):
    text, qasm = stored(name)
    assert sidecar_text(read_sidecar(text, qasm)) == text
    assert nm.run(compiled(import_qasm(qasm, text).text), seed=1).counts


def test_version_one_migrates_without_loss():
    text, qasm = stored("plain-0.1")
    first = read_sidecar(text, qasm)
    assert isinstance(first, FirstSidecar)
    migrated = sidecar_text(migrate_sidecar(first))
    assert migrated == text.replace("sidecar@0.1", "sidecar@0.2")
    assert read_sidecar(migrated, qasm) == migrate_sidecar(first)


def test_version_one_with_loops_is_read_but_needs_its_source_to_migrate():
    text, qasm = stored("structured-0.1")
    first = read_sidecar(text, qasm)
    for structured in (lambda: migrate_sidecar(first), lambda: import_qasm(qasm, text)):
        with pytest.raises(nm.CompileError, match="NM-SIDECAR-001"):
            structured()
    assert "for " not in import_qasm(qasm, text, flat=True).text


def test_version_one_has_no_carrier():
    assert "comptimeStructures" in refusal(STRUCTURED, {"format": "nm-qasm3-sidecar@0.1"}).message


def test_the_published_schema_is_current(request):
    published = Path(__file__).parents[2] / "docs" / "schemas" / "nm-qasm3-sidecar-0.2.json"
    if request.config.getoption("--update-snapshots"):
        published.write_text(json.dumps(json_schema(), indent=1) + "\n")
    assert json.loads(published.read_text()) == json.loads(json.dumps(json_schema()))


def test_no_sidecar_is_written_that_is_too_large_to_read(monkeypatch):
    monkeypatch.setattr("nm_passes.sidecar.format.schema.MOST_BYTES", 1000)
    with pytest.raises(nm.CompileError, match=r"the sidecar.*1,000 bytes"):
        exported(STRUCTURED)


def test_a_file_of_a_package_or_a_folder_is_named_with_it(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "main.nm").write_text("pub circuit mix(q: QReg<3>) { H(q); }")
    uses = "use package.algorithms.grover_primitives@0.2;\nuse workspace.lib.main;"
    body = "let q = qreg[3]; X(q); mix(q); mcz<3>(q);"
    (tmp_path / "main.nm").write_text(f"{uses}\nfn main() {{ {body} }}")
    sidecar = json.loads(exported(tmp_path / "main.nm")[1])
    files = dict.fromkeys(run["file"] for run in sidecar["sourceMap"])
    assert list(files) == ["main.nm", "lib/main.nm", "algorithms.grover_primitives@0.2/main.nm"]
