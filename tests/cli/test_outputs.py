"""What every command that writes must leave alone."""

import io
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

import nm_core as nm
from nm_tools.cli import COMMANDS
from nm_tools.cli.app import run_command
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
PRINTERS = [
    *(f"{name} main.nm" for name in ("check", "debug", "draw", "estimate", "explain", "export")),
    *(f"{name} main.nm" for name in ("lint", "passes", "run", "test", "transpile", "snapshot")),
    "--version",
    "adapter write main.nm -o adapter.json",
    "capabilities",
    "explain NM-TOOL-001",
    "fmt main.nm",
    "import main.qasm",
    "init new",
    "lock",
    f"package check {PACKAGE}",
    "plugin new mine --kind pass",
    "plugins",
    "replay run.json",
    "simon plan.json",
    "synth --name f --table 0110",
    "verify main.qasm --phase --inputs 0",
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
    assert cli(f"{command} alias").codes[-1] == "NM-FILE-004"
    for output in read, "nm.toml":
        assert cli(f"{command} {output}").codes[-1] in ("NM-FILE-004", "NM-USAGE-001")
    assert everything() == before
    assert cli(f"{command} old").status == 0
    assert Path("old").read_text(encoding="utf-8") != FILES["old"]


@contextmanager
def full_disk(_):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, before[1]))
    try:
        yield 1
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def ctrl_c(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    yield 130


@contextmanager
def no_permission(monkeypatch):
    def refuse(path, mode="r", *rest, usual=io.open, **named):
        if set(mode) & set("wxa"):
            raise PermissionError(13, "Permission denied", path)
        return usual(path, mode, *rest, **named)

    # Tests may run as root, whom no mode stops.
    monkeypatch.setattr(io, "open", refuse)
    monkeypatch.setattr("builtins.open", refuse)
    yield 1


@pytest.mark.parametrize("command", WRITERS)
@pytest.mark.parametrize("mishap", [full_disk, ctrl_c, no_permission])
def test_a_write_that_fails_changes_nothing(command, mishap, monkeypatch):
    assert cli("package keygen key.pem").status == cli("snapshot main.nm").status == 0
    before = everything()
    with mishap(monkeypatch) as status:
        outcome = cli(command)
    assert outcome.status == status
    assert outcome.codes[-1] == {1: "NM-FILE-003", 130: "NM-SERVER-002"}[status]
    assert everything() == before


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return open(writer, "w"), 1, ""


def full_device():
    return open("/dev/full", "w"), 1, "NM-FILE-003"


class Interrupted(io.StringIO):
    def write(self, text):
        raise KeyboardInterrupt


@pytest.mark.parametrize("command", PRINTERS)
@pytest.mark.parametrize("terminal", [closed_pipe, full_device, lambda: (Interrupted(), 130, "")])
def test_printing_that_fails_is_no_crash(command, terminal, monkeypatch):
    assert "replay" not in command or cli("run main.nm --record run.json").status == 0
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    stdout, status, code = terminal()
    with stdout, redirect_stdout(stdout), redirect_stderr(io.StringIO()) as stderr:
        assert run_command(command.split()) == status
    assert code in stderr.getvalue()
    assert "NM-PLUGIN" not in stderr.getvalue()


def test_every_command_but_the_servers_is_among_those():
    untried = COMMANDS.keys() - {command.split()[0] for command in PRINTERS}
    assert untried == {"lsp", "mcp", "playground", "worker"}


@pytest.mark.parametrize("command", ["export main.nm -o main.qasm", "fmt main.nm"])
def test_a_read_only_file_is_not_replaced(command, monkeypatch):
    # Tests may run as root, whom no mode stops.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK or os.path.isdir(path))
    before = everything()
    assert cli(command).codes[-1] == "NM-FILE-003"
    assert everything() == before


@pytest.mark.parametrize("output", ["absent/run.json", "loop", "old/run.json", "."])
def test_an_unwritable_path_is_refused_before_the_simulation(output, monkeypatch):
    Path("loop").symlink_to("loop")
    monkeypatch.setattr(nm, "run", None)
    assert cli(f"run main.nm --record {output}").codes[-1] == "NM-FILE-003"


@pytest.mark.parametrize("command", ["synth --name f --table 0110", "import main.qasm"])
def test_a_source_file_is_replaced_only_by_force(command):
    before = everything()
    assert cli(f"{command} -o main.nm").codes == ["NM-TOOL-006"]
    assert everything() == before
    assert cli(f"{command} -o main.nm --force").json["ok"]
    assert Path("main.nm").read_text() == cli(command).json["text"]


def test_a_source_that_was_never_reached_is_still_an_input():
    Path("nm.toml").write_text("not toml")
    assert cli("test --junit main.nm").codes == ["NM-FILE-004"]


@pytest.mark.parametrize("command", READS)
def test_a_name_that_promises_other_contents_is_refused(command):
    Path("other.py").write_text("kept = True")
    before = everything()
    assert cli(f"{command} other.py").codes == cli(f"{command} a.png").codes == ["NM-USAGE-001"]
    assert everything() == before


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("export main.nm --to cirq -o out.qasm", "NM-USAGE-001"),
        ("export main.nm -o old --sidecar ./old", "NM-FILE-004"),
        ("run main.nm --record old --plot ./old", "NM-FILE-004"),
        ("simon plan.json -o old --promise ./old", "NM-FILE-004"),
    ],
)
def test_outputs_that_clash_with_the_format_or_each_other_are_refused(command, code):
    before = everything()
    assert cli(command).codes[-1] == code
    assert everything() == before


@pytest.mark.parametrize("command", READS)
def test_a_dash_is_the_standard_output_or_is_refused(command):
    outcome = cli(f"{command} -")
    prints = command.endswith("-o") and not command.startswith(("snapshot", "adapter", "simon"))
    assert outcome.json["text"] if prints else outcome.codes == ["NM-USAGE-001"]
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


@pytest.mark.parametrize(
    ("flags", "advice"),
    [("-o new.py", "--to qiskit|cirq|pennylane"), ("--to cirq -o new.qasm", "--to qasm3")],
)
def test_an_export_named_like_another_format_is_told_the_flag(flags, advice):
    (found,) = cli(f"export main.nm {flags}").json["diagnostics"]
    assert advice in found["message"]
    assert not list(Path().glob("new.*"))
