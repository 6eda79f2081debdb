import os
import subprocess
import sys
from pathlib import Path

import pytest

import nm_core as nm
from nm_core.files import write_files
from nm_tools.cli import COMMANDS
from tests.support.cli import nm_cli

BELL = "fn main() { let q = qreg[2]; H(q[0]); CNOT(q[0], q[1]); let bits = measure_all(q); }"
GROVER = Path(__file__).parents[2] / "examples/grover.nm"


@pytest.fixture(autouse=True)
def _beside_a_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bell.nm").write_text(BELL)


def process(*arguments, before=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(
        [sys.executable, *before, "-m", "nm_tools", *arguments], text=True, **options
    )


def test_the_main_job():
    outcome = nm_cli("run", GROVER, "--seed", 1)
    assert outcome.status == 0
    assert "proved opens" in outcome.stdout
    assert "011011  ████" in outcome.stdout


def test_the_report_of_check():
    report = nm_cli("check", GROVER, "--json").json
    assert (report["ok"], report["profile"], report["features"]["genericOracles"]) == (
        True,
        "full",
        True,
    )
    assert [(o["name"], o["kind"], o["tier"]) for o in report["oracles"]] == [
        ("opens", "phase", "symbolic")
    ]
    assert {"N": 6, "R": 6} in [found["arguments"] for found in report["instantiations"]]
    assert report["budgets"]["qubits"] == 11


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        (("check", "absent.nm"), 1, "NM-FILE-001"),
        (("check", "."), 1, "NM-FILE-001"),
        (("export", "bell.nm", "--to", "qasm3", "-o", "no/such/folder.qasm"), 1, "NM-FILE-003"),
        (("export", "bell.nm", "--to", "qasm3", "-o", "./bell.nm"), 1, "NM-FILE-004"),
        (("run", "bell.nm", "--backend", "statevektor"), 1, "NM-PLUGIN-001"),
        (("check",), 2, "NM-USAGE-001"),
        (("chek", "bell.nm"), 2, "NM-USAGE-001"),
        (("check", "bell.nm", "--profile", "fast"), 2, "NM-USAGE-001"),
        (("check", "bell.nm", "--param", "theta"), 2, "NM-USAGE-001"),
        (("run", "bell.nm", "--shots", "0"), 2, "NM-USAGE-001"),
    ],
)
def test_a_failure_is_one_json_object_and_a_status(arguments, status, code):
    outcome = nm_cli(*arguments, "--json")
    assert (outcome.status, outcome.json["ok"], outcome.codes) == (status, False, [code])
    assert f"error[{code}]" in nm_cli(*arguments).stderr
    assert Path("bell.nm").read_text() == BELL


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    outcome = nm_cli(command, "--help")
    assert outcome.status == 0
    assert "Commands:" in outcome.stdout or (
        "Example" in outcome.stdout and "--json" in outcome.stdout
    )


def test_version():
    assert nm.__version__ in nm_cli("--version").stdout


def test_checking_imports_nothing_heavy():
    trace = process("check", "bell.nm", before=("-X", "importtime")).stderr
    imported = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "nm_passes.monomorphize.program" in imported
    assert not imported & {
        "numpy",
        "scipy",
        "numba",
        "stim",
        "networkx",
        "rich",
        "pydantic",
        "pysat",
    }


def test_source_text_cannot_steer_the_terminal():
    Path("escape.nm").write_text("fn main() { \x1b[2J }")
    assert "\x1b" not in nm_cli("check", "escape.nm").stderr


@pytest.mark.parametrize("command", ["run bell.nm", "--help"])
def test_a_closed_pipe_is_no_traceback(command):
    reader, writer = os.pipe()
    os.close(reader)
    done = process(*command.split(), stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_closed_stream_is_no_traceback(descriptor):
    done = process(
        "debug", "bell.nm", stdin=subprocess.DEVNULL, preexec_fn=lambda: os.close(descriptor)
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("failure", "status", "code"),
    [
        (ZeroDivisionError("oops"), 1, "NM-PLUGIN-004"),
        (RecursionError(), 1, "NM-PLUGIN-004"),
        (EOFError(), 1, "NM-PLUGIN-004"),
        (MemoryError(), 1, "NM-LIMIT-005"),
        (PermissionError(13, "Permission denied", "folder"), 1, "NM-FILE-001"),
        (KeyboardInterrupt(), 130, "NM-SERVER-002"),
    ],
)
@pytest.mark.parametrize("place", ["nm_core.check", "nm_tools.cli.flags.print_report"])
def test_any_exception_is_a_diagnostic(failure, status, code, place, monkeypatch):
    def fail(*_, **__):
        raise failure

    monkeypatch.delenv("NM_TRACEBACK")
    monkeypatch.setattr(place, fail)
    outcome = nm_cli("check", "bell.nm", "--json")
    assert (outcome.status, outcome.json["ok"], outcome.codes) == (status, False, [code])
    assert (code in nm_cli("check", "bell.nm").stderr) == (status == 1)


def test_a_deleted_working_folder_is_a_diagnostic(tmp_path, monkeypatch):
    Path("gone").mkdir()
    monkeypatch.chdir("gone")
    (tmp_path / "gone").rmdir()
    assert nm_cli("check", "bell.nm", "--json").codes == ["NM-FILE-001"]


def test_a_full_output_is_a_diagnostic():
    with open("/dev/full", "w") as full:
        done = process("export", "bell.nm", "--to", "qasm3", stdout=full)
    assert done.returncode == 1
    assert done.stderr.startswith("error[NM-FILE-003]")


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_every_old_file_whole(failure, monkeypatch):
    def fail_on_the_second(descriptor, calls=[]):  # noqa: B006
        calls.append(descriptor)
        if len(calls) == 2:
            raise failure

    monkeypatch.setattr(os, "fsync", fail_on_the_second)
    with pytest.raises((nm.CompileError, KeyboardInterrupt)):
        write_files({Path("bell.nm"): "new", Path("other"): "new"})
    assert os.listdir() == ["bell.nm"]
    assert Path("bell.nm").read_text() == BELL


def test_writing_keeps_a_link_and_its_mode():
    Path("link").symlink_to("bell.nm")
    Path("bell.nm").chmod(0o600)
    write_files({Path("link"): "new"})
    assert Path("link").is_symlink()
    assert (Path("bell.nm").read_text(), Path("bell.nm").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("arguments", "handed_over"),
    [
        (["-g", "lib.a"], True),
        (["--defined-only", "x"], True),
        (["main.o"], True),
        (["program"], True),
        (["-V"], True),
        (["--version"], False),
        (["bell.nm"], False),
        (["chek", "x"], False),
        (["--json", "check", "bell.nm"], False),
    ],
)
def test_calls_meant_for_binutils_reach_it(arguments, handed_over):
    Path("program").touch()
    for folder, script in (("ours", "echo loop # nm_tools"), ("theirs", 'echo binutils "$@"')):
        Path(folder).mkdir()
        Path(folder, "nm").write_text(f"#!/bin/sh\n{script}\n")
        Path(folder, "nm").chmod(0o755)
    path = os.pathsep.join(map(os.path.abspath, ("ours", "theirs")))
    said = process(*arguments, env={**os.environ, "PATH": path}).stdout
    assert (said == f"binutils {' '.join(arguments)}\n") == handed_over


@pytest.mark.parametrize("command", ["lint", "test"])
def test_the_settings_in_effect_are_reported_for_each_project(command):
    assert nm_cli(command, "--json").json["features"]["genericOracles"] is False
    nm_cli("init", "inner")
    by_file = nm_cli(command, "--json").json["byFile"]
    found = {file: options["features"]["genericOracles"] for file, options in by_file.items()}
    assert found == {"bell.nm": False, "inner/main.nm": True}
