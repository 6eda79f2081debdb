import subprocess
import sys

import pytest

from nm_tools.cli.views import progress
from nm_tools.cli.views.histogram import histogram
from tests.support.cli import nm_cli

BELL = """
fn main() -> Result<BitVec<2>, Error> {
  let q = qreg[2];
  H(q[0]);
  CNOT(q[0], q[1]);
  return ok(measure_all(q));
}
"""


@pytest.fixture
def write(tmp_path):
    def to_file(text):
        (tmp_path / "main.nm").write_text(text)
        return tmp_path / "main.nm"

    return to_file


def test_the_json_report(write):
    report = nm_cli("run", write(BELL), "--json", "--seed", 7, "--shots", 100).json
    assert (report["ok"], report["seed"], report["shots"]) == (True, 7, 100)
    assert (report["backend"], report["precision"]) == ("stabilizer", "double")
    assert set(report["counts"]) == {"00", "11"}
    assert sum(report["counts"].values()) == 100


def test_the_report_for_people(write):
    outcome = nm_cli("run", write(BELL.replace("H(", "X(")), "--seed", 7, "--backend", "reference")
    assert outcome.stdout.splitlines() == [
        "1,024 shots on reference, seed 7",
        "",
        f"  11  {'█' * 40}  1,024   100.0%",
    ]


def test_probabilities_are_drawn_and_say_when_they_are_cut(write):
    outcome = nm_cli("run", write("fn main() { let q = qreg[20]; H(q); }"))
    assert "nothing is measured" in outcome.stdout
    assert "… and over 4,080 more" in outcome.stdout


@pytest.mark.parametrize(
    "flags",
    [("--shots", 0), ("--shots", 10**9 + 1), ("--precision", "half"), ("--backend-option", "x")],
)
def test_wrong_usage(flags, write):
    assert nm_cli("run", write(BELL), *flags).status == 2


def test_backend_options_are_typed(write):
    flags = "--json", "--backend", "statevector", "--backend-option"
    assert nm_cli("run", write(BELL), *flags, "threads=1").status == 0
    assert nm_cli("run", write(BELL), *flags, "threads=one").codes == ["NM-EXEC-010"]
    assert nm_cli("run", write(BELL), *flags, "thread=1").codes == ["NM-EXEC-007"]


def test_a_small_run_loads_no_compiler_of_kernels(write):
    script = """
import sys
from nm_tools.cli.app import run_command
assert run_command(["run", sys.argv[1]]) == 0
assert not {"numba", "scipy"} & set(sys.modules)
"""
    path = write(BELL.replace("H(q[0])", "Ry(q[0], 1)"))
    subprocess.run([sys.executable, "-c", script, path], check=True, capture_output=True)


def test_bars_are_in_proportion_and_the_rest_is_summed():
    lines = histogram({"a": 800, "bb": 100, **{f"{i:02}": 5 for i in range(20)}}, columns=100)
    assert [line.count("█") for line in lines[:3]] == [40, 5, 0]
    assert lines[0].endswith("800    80.0%")
    assert lines[16:] == ["  … and 6 more, with 3.0% in all"]


def test_keys_stay_whole_and_cannot_steer_the_terminal():
    assert histogram({"1" * 200: 3}, columns=80) == [f"  {'1' * 200}  3   100.0%"]
    (line,) = histogram({"err:\x1b[2J\n[red]": 1})
    assert "err:\ufffd[2J [red]" in line


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_after_a_while(terminal, monkeypatch, capsys):
    clock = iter([0, 0.5, 2])
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress.ProgressLine() as line:
        line.advance(0.1)
        line.advance(0.5)
    shown = capsys.readouterr().err
    assert ("50%" in shown, "10%" in shown, shown.endswith("\x1b[K")) == (terminal, False, terminal)


def test_backend_options_come_from_the_project_beneath_the_flags(write):
    path = write(BELL)
    (path.parent / "nm.toml").write_text("[backends.statevector]\nthreads = 0\n")
    assert nm_cli("run", path).status == 0
    named = "run", path, "--json", "--backend", "statevector"
    assert nm_cli(*named).codes == ["NM-EXEC-010"]
    assert nm_cli(*named, "--backend-option", "threads=1").status == 0
