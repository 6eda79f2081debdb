"""Each case is a program that raises a code, what `nm` says of it, and a twin that does not."""

import re
import shlex
from pathlib import Path

import pytest

import nm_core.diagnostics
from tests.support.cli import nm_cli

CASES = Path(nm_core.diagnostics.__file__).parent / "examples"
BAD = sorted(path.name for path in CASES.glob("*.bad.*"))


@pytest.fixture(autouse=True)
def _beside_the_cases(monkeypatch):
    monkeypatch.chdir(CASES)


def run_case(name, *extra):
    """Runs the command on the file's first line, which reads `// nm COMMAND FLAGS`."""
    header = (CASES / name).read_bytes().splitlines()[0].decode()
    command, *flags = shlex.split(header.removeprefix("// nm "))
    return nm_cli(command, name, *flags, *extra)


def code_of(name):
    return re.match(r"NM-[A-Z]+-\d+", name)[0]


@pytest.mark.parametrize("name", BAD)
def test_the_bad_program_says_what_its_snapshot_says(name, request):
    report = run_case(name, "--json")
    assert code_of(name) in report.codes
    assert all(found["hint"] for found in report.json["diagnostics"])
    shown = run_case(name)
    assert shown.status == report.status
    snapshot = CASES / (name.partition(".bad.")[0] + ".txt")
    if request.config.getoption("--update-snapshots"):
        snapshot.write_text(shown.stderr, encoding="utf-8")
    assert shown.stderr == snapshot.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", BAD)
def test_its_twin_is_fine(name):
    report = run_case(name.replace(".bad.", ".good."), "--json")
    assert code_of(name) not in report.codes
    assert report.status == 0
