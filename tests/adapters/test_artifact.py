import json
import shutil
from pathlib import Path

import pytest

from nm_core.artifacts import json_digest
from nm_passes.adapters import artifact as artifacts
from tests.support.cli import nm_cli

STORED = Path(__file__).parent / "stored"


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))


def adapter(*arguments):
    return nm_cli("adapter", *arguments, "--experimental", "--json")


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def test_a_stored_artifact_still_checks():
    assert adapter("check", "artifact-0.1.json", "main.nm").status == 0


def test_what_is_written_describes_the_composite():
    written = adapter("write", "main.nm", "-o", "new.json").json["artifact"]
    assert written == json.loads(Path("new.json").read_text())
    assert written["source"]["package"] == "logic@1.0.0"
    assert written["resources"] == ["MinusAncilla<1>", "CleanAncilla<1>"]
    assert (written["dataWidth"], written["scratchWidth"]) == (3, 1)
    # X and H on each side of three Toffolis; the last Toffoli leaves the carrier alone.
    counts = {"gates": 7, "depth": 5, "twoQubitGates": 0, "controlledGates": 3, "liveQubits": 5}
    assert written["counts"] == counts
    assert written["backends"] == {"requested": "auto", "effective": "statevector"}
    assert adapter("check", "new.json", "main.nm").status == 0


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"gates":7', '"gates":6', "integrity"),
        ('"gates":7', '"gates":7,"gates":7', "gates"),
        ('"gates":7', '"gates":1e999', "1e999"),
        ('"gates":7', '"gates":' + "9" * 30, "gates"),
        ('"gates":7', '"gates":7,"note":1', "note"),
        ("adapter@0.1", "adapter@0.2", "format"),
        ('"gates":7', '"gates":7' + " " * 70_000, "65,536"),
    ],
    ids=range(7),
)
def test_a_damaged_artifact_is_refused_by_field(old, new, named):
    edit("artifact-0.1.json", old, new)
    outcome = adapter("check", "artifact-0.1.json", "main.nm")
    assert (outcome.status, outcome.codes) == (1, ["NM-ADAPTER-009"])
    assert named in outcome.json["diagnostics"][0]["message"]


def test_a_long_composite_is_digested_and_counted_whole():
    Path("long.nm").write_text(
        """xor_oracle f(x: QReg<2>, y: QReg<1>) { repeat 5001 { CNOT(x[1], y); } }
        derive phase_oracle mark from xor_oracle f using MinusAncilla<1>;"""
    )
    written = adapter("write", "long.nm", "-o", "new.json").json["artifact"]
    minus = [["X", [2], [], []], ["H", [2], [], []]]
    listed = [*minus, *[["X", [2], [1], []]] * 5001, *minus[::-1]]
    assert written["digests"]["expandedCircuit"] == json_digest(listed)
    assert [written["counts"][key] for key in ("gates", "depth", "twoQubitGates")] == [
        5005,
        5005,
        5001,
    ]
    assert written["backends"]["effective"] == "stabilizer"


def test_tampering_with_a_fresh_seal_is_found_by_recomputing():
    fields = json.loads(Path("artifact-0.1.json").read_text())
    del fields["integrity"]
    fields["counts"]["depth"] = 1
    Path("forged.json").write_text(json.dumps({**fields, "integrity": json_digest(fields)}))
    (found,) = adapter("check", "forged.json", "main.nm").json["diagnostics"]
    assert found["code"] == "NM-ADAPTER-009"
    assert "counts.depth" in found["message"]


def test_a_changed_package_is_drift():
    edit("packages/logic/1.0.0/main.nm", "apply {", "apply { X(out);")
    (found,) = adapter("check", "artifact-0.1.json", "main.nm").json["diagnostics"]
    assert found["code"] == "NM-ADAPTER-009"
    assert "source.integrity" in found["message"]


def test_a_locked_package_that_changes_stops_the_compile():
    assert nm_cli("lock", "main.nm", "--experimental").status == 0
    edit("packages/logic/1.0.0/main.nm", "apply {", "apply { X(out);")
    assert "NM-ADAPTER-009" in nm_cli("check", "main.nm", "--experimental", "--json").codes


def test_a_proof_out_of_time_writes_nothing():
    outcome = adapter("write", "main.nm", "-o", "new.json", "--timeout", "0")
    assert outcome.codes[0] == "NM-ADAPTER-010"
    assert not Path("new.json").exists()


def test_a_cancelled_proof_writes_nothing(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(artifacts, "judge_adapter", interrupt)
    assert adapter("write", "main.nm", "-o", "new.json").codes == ["NM-ADAPTER-010"]
    assert not Path("new.json").exists()


def test_a_file_without_an_adapter_is_told_how_to_have_one():
    Path("plain.nm").write_text("fn main() {}")
    (found,) = adapter("write", "plain.nm", "-o", "new.json").json["diagnostics"]
    assert "derive phase_oracle" in found["hint"]


def test_the_source_is_never_the_output():
    Path("out.json").symlink_to("main.nm")
    assert adapter("write", "main.nm", "-o", "out.json").codes == ["NM-FILE-004"]
