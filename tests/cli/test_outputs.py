"""What every command that writes must leave alone."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import nm_core as nm
from tests.support.cli import nm_cli

SIMON = Path(__file__).parents[2] / "examples/simon"
FILES = {
    "main.nm": """
        use workspace.library;
        derive phase_oracle marked<const N: Int> from xor_oracle both using MinusAncilla<1>;
        fn main() { let q = qreg[3]; H(q[0]); return measure_all(q); }
        test "zero" { let q = qreg[1]; assert measure(q) == 0; }""",
    "library.nm": "pub xor_oracle both(x: QReg<2>, y: QReg<1>) { CCNOT(x[0], x[1], y[0]); }",
    "main.qasm": 'OPENQASM 3.0; include "stdgates.inc"; include "gates.inc"; qubit q; flip q;',
    "gates.inc": "gate flip a { x a; }",
    "table.txt": "0110",
    "mine.py": "import nm_core as nm\n@nm.compiler_pass\ndef look(module): pass",
    "nm.toml": "[experimental]\noracleAdapters = true\ngenericSimon = true",
    "old": "an earlier output",
}
PACKAGE = "packages/masks/1.0.0"
READS = {
    "export main.nm -o": "library.nm",
    "export main.nm --sidecar": "library.nm",
    "export main.nm --add-pass mine.py:look -o": "mine.py",
    "transpile main.nm -o": "library.nm",
    "draw main.qasm -o": "gates.inc",
    "import main.qasm -o": "gates.inc",
    "run main.nm --record": "library.nm",
    "run main.nm --plot": "library.nm",
    "test main.nm --junit": "nm.toml",
    "snapshot main.nm -o": "library.nm",
    "adapter write main.nm -o": "library.nm",
    "synth --name f --table table.txt -o": "table.txt",
    "simon plan.json -o": f"{PACKAGE}/main.nm",
    "simon plan.json --promise": f"{PACKAGE}/package.toml",
}
WRITERS = [
    *(f"{command} old" for command in READS),
    "fmt main.nm",
    "lock",
    "init new/project",
    "plugin new mine --kind pass",
    "package keygen other.pem",
    f"package sign {PACKAGE} --key key.pem",
    "snapshot main.snapshot.json --unpack restored",
]


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SIMON, tmp_path / "çalışma alanı"))
    for name, text in FILES.items():
        Path(name).write_text(text)


def cli(command):
    return nm_cli(*command.split(), "--json")


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(("command", "read"), READS.items())
def test_no_output_replaces_what_the_command_read(command, read):
    os.link(read, "alias")
    before = everything()
    for output in read, "alias", *["nm.toml"] * ("synth" not in command):
        assert cli(f"{command} {output}").codes[-1] == "NM-FILE-004"
    assert everything() == before
    assert cli(f"{command} old").status == 0
    assert Path("old").read_text(encoding="utf-8") != FILES["old"]


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(28, "No space left on device"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_full_disk_or_an_interrupt_changes_nothing(command, failure, status, monkeypatch):
    def fail(_):
        raise failure

    assert cli("package keygen key.pem").status == cli("snapshot main.nm").status == 0
    before = everything()
    monkeypatch.setattr(os, "fsync", fail)
    assert cli(command).status == status
    assert everything() == before


@pytest.mark.parametrize("command", ["export main.nm -o main.qasm", "fmt main.nm"])
def test_a_read_only_file_is_not_replaced(command, monkeypatch):
    # Tests may run as root, whom no mode stops.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK or os.path.isdir(path))
    before = everything()
    assert cli(command).codes[-1] == "NM-FILE-003"
    assert everything() == before


@pytest.mark.parametrize("output", ["absent/run.json", "loop", "old/run.json"])
def test_an_unwritable_path_is_refused_before_the_simulation(output, monkeypatch):
    Path("loop").symlink_to("loop")
    monkeypatch.setattr(nm, "run", None)
    assert cli(f"run main.nm --record {output}").codes[-1] == "NM-FILE-003"


def test_a_source_that_was_never_reached_is_still_an_input():
    Path("nm.toml").write_text("not toml")
    assert cli("test --junit main.nm").codes == ["NM-FILE-004"]


@pytest.mark.parametrize(
    "command",
    [
        "test --junit packages/masks/1.0.0/main.nm main.nm",
        "export main.nm -o mine.py",
        "transpile main.qasm -o library.nm",
        "run main.nm --plot counts.png",
    ],
)
def test_a_name_that_promises_other_contents_is_refused(command):
    before = everything()
    assert cli(command).codes == ["NM-USAGE-001"]
    assert everything() == before


def test_a_dash_is_the_standard_output():
    assert nm_cli("export", "main.qasm", "-o", "-").stdout.startswith("OPENQASM")
    assert not Path("-").exists()


def test_formatting_a_folder_follows_no_link_out_of_it():
    Path("folder").mkdir()
    Path("folder/link.nm").symlink_to("../main.nm")
    assert cli("fmt folder").json["changed"] == []
    assert cli("fmt folder/link.nm").json["changed"] == ["folder/link.nm"]


def test_unpacking_names_the_flags_that_the_program_had():
    source = "param a: Angle = 0; fn main() { let q = qreg[1]; Rx(q, a); return measure(q); }"
    Path("turn.nm").write_text(source)
    cli("snapshot turn.nm --param a=PI")
    said = nm_cli("snapshot", "turn.snapshot.json", "--unpack", "restored").stdout
    assert cli(said.partition("Next: nm ")[2]).json["counts"] == {"1": 1024}


def test_a_folder_that_cannot_be_made_is_named():
    assert cli("plugin new mine --kind pass --folder old/mine").codes == ["NM-FILE-003"]


def test_a_cancelled_plan_keeps_the_earlier_artifacts(monkeypatch):
    monkeypatch.setattr(nm, "run", lambda *_, **__: signal.raise_signal(signal.SIGINT))
    assert cli("simon plan.json -o old --promise new").json["outcome"] == "cancelled"
    assert Path("old").read_text() == FILES["old"]
    assert "nm-simon-promise" in Path("new").read_text()


def test_a_snapshot_is_replaced_only_by_name():
    assert cli("snapshot main.nm").status == cli("snapshot main.nm").status == 0
    Path("library.nm").write_text(FILES["library.nm"] + " // changed")
    before = everything()
    for source in "main.nm", "main.qasm":
        assert cli(f"snapshot {source}").codes[-1] == "NM-TOOL-006"
    assert everything() == before
    assert cli("snapshot main.nm -o main.snapshot.json").status == 0
    assert everything() != before


def test_dev_stdout_does_not_replace_the_file_behind_it():
    command = [sys.executable, "-m", "nm_tools", "export", "main.qasm", "-o", "/dev/stdout"]
    with open("old", "a") as log:
        subprocess.run(command, stdout=log, check=True)
    assert Path("old").read_text().startswith(FILES["old"])
    assert "OPENQASM 3" in Path("old").read_text()
