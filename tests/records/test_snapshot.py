import json
import shutil
from pathlib import Path

import pytest

from tests.packages.projects import FOLDER, edit, refusal, succeeds, write
from tests.records.recording import differences, record
from tests.support.cli import nm_cli

SNAPSHOT = "main.snapshot.json"


def stored():
    return json.loads(Path(SNAPSHOT).read_text())


def test_a_snapshot_holds_the_generic_sources_the_lock_and_the_contract_version():
    succeeds("lock")
    write({"unused.nm": "", f"{FOLDER}/notes.txt": "private"})
    succeeds("snapshot", "main.nm")
    package = (f"{FOLDER}/{name}" for name in ("main.nm", "steps.nm", "package.toml"))
    names = ["main.nm", "lib/start.nm", *package]
    assert stored()["files"] == {name: Path(name).read_text() for name in names}
    assert stored()["lock"] == json.loads(Path("nm.lock").read_text())["packages"]
    assert stored()["contractVersion"] == "0.2.0-experimental"


def test_a_record_replays_from_its_snapshot_when_the_project_is_gone(project, monkeypatch):
    write({"src/main.nm": Path("main.nm").read_text()})
    result = record("src/main.nm", "../run.json", params={"theta": 1})
    succeeds("snapshot", "src/main.nm", "-o", "../kept")
    monkeypatch.chdir(project.parent)
    shutil.rmtree(project)
    report = succeeds("replay", "run.json", "kept")
    assert (report["counts"], report["differences"]) == (result.counts, [])


def test_a_snapshot_of_other_sources_differs():
    record()
    edit("lib/start.nm", "Ry(q, a)", "Ry(q, 5 * a)")
    succeeds("snapshot", "main.nm")
    found = differences(SNAPSHOT)
    assert {field for field in found if not field.startswith("result.")} == {"imports.lib/start.nm"}
    assert len(found) > 1


def test_a_mistake_is_located_inside_the_snapshot():
    record(profile="frozen")
    edit("lib/start.nm", "Ry(q, a)", "Ry(q[2 ** 1], a)")
    succeeds("snapshot", "main.nm", "--experimental")
    report = nm_cli("replay", "run.json", SNAPSHOT, "--experimental", "--json").json
    assert report["diagnostics"][0]["file"] == f"{SNAPSHOT}/lib/start.nm"


def test_openqasm_keeps_its_includes():
    main = 'OPENQASM 3;\ninclude "stdgates.inc";\n// include "notes.inc";\ninclude "lib/a.inc";\n'
    write({"main.qasm": main + "qubit q; bit c; coin q; c = measure q;", "notes.inc": ""})
    write({"lib/a.inc": "include /* beside */ '../b.inc';", "b.inc": "gate coin q { h q; }"})
    record("main.qasm")
    assert succeeds("snapshot", "main.qasm")["files"] == ["b.inc", "lib/a.inc", "main.qasm"]
    edit("b.inc", "h q", "sx q")
    assert "imports.b.inc" in differences()
    succeeds("replay", "run.json", SNAPSHOT)


def test_unpacking_gives_a_locked_project_with_the_same_snapshot():
    succeeds("snapshot", "main.nm", "--profile", "frozen")
    succeeds("snapshot", SNAPSHOT, "--unpack", "../restored")
    succeeds("lock", "../restored", "--check")
    succeeds("snapshot", "../restored/main.nm")
    assert Path("../restored", SNAPSHOT).read_bytes() == Path(SNAPSHOT).read_bytes()
    assert "NM-RECORD-005" in refusal("snapshot", SNAPSHOT, "--unpack", "../restored")
    assert "NM-FILE-003" in refusal("snapshot", SNAPSHOT, "--unpack", "absent/restored")


@pytest.mark.parametrize(
    "output", ["main.nm", "lib/../lib/start.nm", "nm.toml", "nm.lock", f"{FOLDER}/package.toml"]
)
def test_a_snapshot_replaces_no_input(output):
    succeeds("lock")
    before = Path(output).read_bytes()
    assert "NM-FILE-004" in refusal("snapshot", "main.nm", "-o", output)
    assert Path(output).read_bytes() == before


def test_a_failed_write_leaves_the_earlier_snapshot_and_nothing_else(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    succeeds("snapshot", "main.nm")
    before = stored(), set(Path().rglob("*"))
    edit("main.nm", "0.3", "0.4")
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in refusal("snapshot", "main.nm", "-o", SNAPSHOT)
    assert "No space left" in refusal("snapshot", SNAPSHOT, "--unpack", "restored")
    assert (stored(), set(Path().rglob("*"))) == before


@pytest.mark.parametrize(
    "path",
    [
        "../a.nm",
        "{root}/a.nm",
        "a/../../a.nm",
        "..\\a.nm",
        "C:a.nm",
        "",
        "a\0",
        "nm.toml",
        "lib/NM.toml",
        "MAIN.nm",
        "main.nm/a.nm",
    ],
)
def test_no_path_in_a_snapshot_leaves_the_project_or_collides(path, project):
    succeeds("snapshot", "main.nm")
    document = stored()
    document["files"][path.format(root=project)] = ""
    write({SNAPSHOT: json.dumps(document)})
    before = set(project.parent.rglob("*"))
    said = refusal("snapshot", SNAPSHOT, "--unpack", "restored")
    assert said.startswith(f"NM-RECORD-004: in {SNAPSHOT}, `files` has the path")
    assert set(project.parent.rglob("*")) == before


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("nm-snapshot@0.1", "nm-snapshot@2", "the `format`"),
        ("0.2.0-experimental", "0.3.0", "$.contractVersion"),
        ("Ry(q, a)", "Rx(q, a)", "NM-RECORD-004: the `integrity`"),
        ('"entry":"main.nm"', '"entry":"../main.nm"', "the `entry`"),
        ('"version":"1.2.3"', '"version":"latest"', "`lock[0]`"),
    ],
)
def test_a_damaged_snapshot_names_its_field(old, new, said):
    record()
    succeeds("snapshot", "main.nm")
    edit(SNAPSHOT, old, new)
    assert said in refusal("replay", "run.json", SNAPSHOT)
