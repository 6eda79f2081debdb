"""Each code has an input that raises it, what `nm` says of that, and a twin that does not."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from nm_core import CompileError, __version__
from nm_core.diagnostics.render import render
from nm_core.diagnostics.wording import Language, locale_language
from nm_passes.explaining.codes import all_meanings, explain_code
from nm_passes.explaining.examples import EXAMPLES, command_of, read_example, sections
from tests.support.cli import nm_cli

LANGUAGES = get_args(Language)
CASES = sorted(path.name for pattern in ("*.bad.*", "*.case") for path in EXAMPLES.glob(pattern))
STEP = re.compile(r"^\$ (.*)\n|^--- (.*)\n((?:(?!\$ |--- ).*\n)*)", re.MULTILINE)

WITHOUT_A_CASE = {
    "NM-EXEC-011": "its figure is measured from the pace of a run",
    "NM-EXPORT-008": "a fault in our lowering; a plugin's is caught earlier",
    "NM-PLUGIN-002": "an installation that lacks one of our plugins",
    "NM-SERVER-005": "a crash of the compiler's process",
    "NM-SERVER-007": "an installation that lacks a library",
    "NM-SERVER-008": "only a running language server says it, to an editor",
    "NM-SERVER-009": "only a running language server says it, to an editor",
    "NM-SERVER-020": "a port that another process holds",
    "NM-SERVER-021": "only a running playground says it, to an HTTP client",
    "NM-SERVER-022": "only a running playground says it, to an HTTP client",
    "NM-SIMON-008": "a fault in a simulator",
    "NM-TOOL-003": "a fault in the formatter",
}


@pytest.fixture(autouse=True)
def _as_on_any_machine(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NM_TRACEBACK")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr("nm_core.running.selection.usable_memory", lambda: 4 << 30)


def diagnostics_in(replies):
    """Lines of JSON, cut down to their diagnostics."""
    found = []

    def collect(fields):
        if "code" in fields and "hint" in fields:
            found.append({key: fields[key] for key in ("code", "message", "hint")})

    for line in replies.splitlines():
        if line.startswith("{"):
            json.loads(line, object_hook=collect)
    return "\n".join(json.dumps(one, indent=2, ensure_ascii=False) for one in found)


def run(command):
    """The exit status, and what is said. For speed, `nm` and `python` run in this process."""
    program, *arguments = shlex.split(command)
    if program == "nm":
        outcome = nm_cli(*arguments)
        said = diagnostics_in(outcome.stdout) if "--json" in arguments else outcome.stderr
        return outcome.status, said
    if program == "python":
        try:
            runpy.run_path(*arguments)
        except CompileError as refusal:
            shown = (render(found, language=locale_language()) for found in refusal.diagnostics)
            return 1, "\n\n".join(shown)
        return 0, ""
    done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", timeout=60)
    return done.returncode, done.stderr or diagnostics_in(done.stdout)


def prepared(name, side):
    """Takes all steps but the last in the current folder, and gives the last, a command."""
    example = read_example(name)
    if example.is_one_program:
        file = name if side == "wrong" else example.right_file
        Path(file).write_bytes((EXAMPLES / file).read_bytes())
        return command_of(file)
    *steps, (last, _, _) = STEP.findall(example.given + getattr(example, side))
    for command, path, text in steps:
        if command:
            status, said = run(command)
            assert status == 0, said
        else:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(text, encoding="utf-8")
    return last


def code_of(name):
    return re.match(r"NM-[A-Z]+-\d+", name)[0]


def without_particulars(said):
    said = said.replace(str(Path.cwd()), "/project").replace(f'"{__version__}"', '"<version>"')
    return said.rstrip("\n") + "\n"


def write_snapshot(name, language, said):
    file = read_example(name).output_file
    parts = {**sections(file), language: said}
    text = "".join(f"=== {title}\n{lines}" for title, lines in parts.items())
    (EXAMPLES / file).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("name", CASES)
def test_the_wrong_example_says_what_its_snapshots_say(name, request, monkeypatch):
    command, snapshots = prepared(name, "wrong"), set()
    for language in LANGUAGES:
        monkeypatch.setenv("LC_ALL", f"{language}.UTF-8")
        status, said = run(command)
        said = without_particulars(said)
        assert code_of(name) in said
        if request.config.getoption("--update-snapshots"):
            write_snapshot(name, language, said)
        assert said == read_example(name, language).output
        snapshots.add(said)
    assert len(snapshots) == len(LANGUAGES), "it is the same in two languages"
    if command.startswith("nm "):
        report = nm_cli(*shlex.split(command)[1:], "--json")
        assert report.status == status
        assert code_of(name) in report.codes
        assert all(found["hint"] for found in report.json["diagnostics"])


@pytest.mark.parametrize("name", CASES)
def test_its_twin_is_fine(name):
    command = prepared(name, "right")
    status, said = run(f"{command} --json" if command.startswith("nm ") else command)
    assert status == 0, said
    assert code_of(name) not in said
    # A worker's exit status says nothing of its replies.
    assert "nm worker" not in command or not said


def test_every_code_has_a_case_or_a_reason():
    assert set(all_meanings()) - set(map(code_of, CASES)) == set(WITHOUT_A_CASE)


def test_a_code_without_a_case_is_named_by_another_test():
    here = Path(__file__)
    others = [path for path in here.parents[1].rglob("test_*.py") if path != here]
    text = "".join(path.read_text(encoding="utf-8") for path in others)
    assert [code for code in WITHOUT_A_CASE if code not in text] == []


@pytest.mark.parametrize("code", WITHOUT_A_CASE)
def test_a_code_without_a_case_is_worded_in_each_language(code):
    english, turkish = (explain_code(code, language).meanings for language in LANGUAGES)
    for one, other in zip(english, turkish, strict=True):
        assert "" != other.message != one.message
        assert "" != other.hint != one.hint


@pytest.mark.parametrize("language", LANGUAGES)
def test_nm_explain_shows_each_part_of_a_case(language):
    example = read_example("NM-PACKAGE-006-changed.case", language)
    shown = nm_cli("explain", "NM-PACKAGE-006", "--lang", language).stdout
    lines = iter(line.strip() for line in shown.splitlines())
    parts = example.given + example.wrong + example.output + example.right
    assert all(line.strip() in lines for line in parts.splitlines())
