"""The four outcomes, and what makes a run repeatable."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

import nm_core as nm
from nm_core.artifacts import canonical_json
from nm_passes.simon import kernel, read_run, run_simon
from tests.support.cli import nm_cli
from tests.support.programs import codes

EXAMPLE = Path(__file__).parents[2] / "examples" / "simon"
DENSE = "browser-statevector"


def dot(a, b):
    return sum(x == y == "1" for x, y in zip(a, b, strict=True)) % 2


def ranks_by_listing_the_span(rows):
    span = {0}
    for row in rows:
        span |= {vector ^ int(row, 2) for vector in span}
        yield len(span).bit_length() - 1


def measuring(monkeypatch, rows):
    """Stands in for a faulty backend."""
    real = nm.run
    monkeypatch.setattr(nm, "run", lambda *a, **k: replace(real(*a, **k), rows=rows), raising=False)


@pytest.mark.parametrize(
    ("export", "size", "backend", "profile", "mask"),
    [
        ("good", 3, DENSE, "frozen", "110"),
        ("curved", 3, DENSE, "frozen", "101"),
        ("folded", 5, DENSE, "frozen", "11111"),
        ("good", 3, "stabilizer", "full", "110"),
        ("with_scratch", 4, "auto", "full", "1111"),
        ("with_scratch", 12, "auto", "full", "1" * 12),
    ],
)
def test_the_mask_is_recovered(plan, export, size, backend, profile, mask):
    path = plan(export, size=size, attempts=8 * size, backend=backend)
    run = run_simon(path, experimental="genericSimon", profile=profile)
    assert (run.outcome, run.mask, run.nullspace_dimension) == ("recovered", mask, 1)
    assert run.requested_attempts == run.executed_attempts == len(run.rows) == 8 * size
    rows = [row.bits for row in run.rows]
    assert not any(dot(row, mask) for row in rows)
    assert [row.rank for row in run.rows] == list(ranks_by_listing_the_span(rows))
    assert read_run(run.to_text()) == run


def test_two_hundred_bits(plan):
    run = run_simon(plan("folded", size=200, attempts=1600), experimental=True)
    assert (run.mask, run.promise.method, run.provenance.backend) == (
        "1" * 200,
        "rank",
        "stabilizer",
    )


def test_too_low_a_rank_is_inconclusive_and_no_error(plan):
    seen = set()
    for seed in range(12):
        outcome = nm_cli("simon", plan(attempts=3, seed=seed), "--json", "--experimental")
        report = outcome.json
        assert (outcome.status, report["diagnostics"], len(report["rows"])) == (0, [], 3)
        *_, rank = ranks_by_listing_the_span(row["bits"] for row in report["rows"])
        expected = ("recovered", "110") if rank == 2 else ("inconclusive", None)
        assert (report["outcome"], report["mask"]) == expected
        seen.add(expected)
    assert len(seen) == 2


@pytest.mark.parametrize(
    "rows",
    [("100", "010", "001"), ("110", "001", "111", "100"), ("100", "010", "110")],
    ids=["zero", "zero after the true mask", "wrong"],
)
def test_rows_that_give_no_true_mask_fail(plan, monkeypatch, tmp_path, rows):
    measuring(monkeypatch, rows)
    path = plan(attempts=len(rows))
    outcome = nm_cli("simon", path, "--json", "--experimental", "-o", tmp_path / "run")
    assert [row["rank"] for row in outcome.json["rows"]] == list(ranks_by_listing_the_span(rows))
    assert (outcome.status, outcome.codes) == (1, ["NM-SIMON-008"])
    assert (outcome.json["outcome"], outcome.json["mask"]) == ("failed", None)
    assert read_run(tmp_path / "run").outcome == "failed"


def test_the_mask_comes_from_the_rows_alone(plan, monkeypatch):
    measuring(monkeypatch, ("000",) * 24)
    run = run_simon(plan(), experimental=True)
    assert (run.outcome, run.mask, run.rank) == ("inconclusive", None, 0)


@pytest.mark.parametrize(("module", "name"), [(nm, "run"), (kernel.Kernel, "promise")])
def test_an_interrupt_cancels(plan, monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *_, **__: signal.raise_signal(signal.SIGINT))
    run = run_simon(plan(), experimental=True)
    assert (run.outcome, run.mask, run.executed_attempts) == ("cancelled", None, 0)
    assert read_run(run.to_text()) == run
    outcome = nm_cli("simon", plan(), "--experimental")
    assert outcome.status == 1
    assert outcome.stdout.endswith("cancelled: no mask\n")


@pytest.mark.parametrize("backend", ["auto", DENSE])
def test_python_and_a_fresh_command_give_the_same_bytes(plan, tmp_path, backend):
    path, written = plan("curved", backend=backend), tmp_path / "run.json"
    command = [sys.executable, "-m", "nm_tools", "simon", path, "--experimental", "--json"]
    done = subprocess.run([*command, "-o", written], capture_output=True, check=True)
    text = run_simon(path, experimental=True).to_text()
    assert written.read_bytes() == text.encode()
    report = json.loads(done.stdout)
    assert (report.pop("ok"), report.pop("diagnostics")) == (True, [])
    assert canonical_json(report) + "\n" == text


def test_another_seed_gives_other_rows(plan):
    first, second = (run_simon(plan(seed=seed), experimental=True) for seed in (1, 2))
    assert first.rows != second.rows
    assert first.promise == second.promise


def test_the_example():
    assert run_simon(EXAMPLE / "plan.json").mask == "10101"
    assert nm.run(nm.compile_file(EXAMPLE / "main.nm"), seed=1).counts == {"10101": 1}


def test_a_program_needs_the_feature_only_where_it_calls_simon(package, tmp_path):
    main = tmp_path / "main.nm"
    imports = "use package.algorithms.textbook@0.1; use package.demo@1.0.0;"
    main.write_text(imports)
    assert codes(main, experimental="genericOracles") == []
    call = "let x = qreg[3]; let y = qreg[3]; return simon(x, y, oracle: good);"
    main.write_text(f"{imports} fn main() -> BitVec<3> {{ {call} }}")
    assert codes(main, experimental="genericOracles") == ["NM-SIMON-001"]
    program = nm.compile_file(main, experimental="genericSimon")
    assert set(nm.run(program, seed=1).counts) == {"000", "001", "110", "111"}


def test_the_fixed_teaching_pack_says_that_it_is_not_generic():
    source = (Path(kernel.__file__).parents[1] / "stdlib/algorithms.simon2/0.3/main.nm").read_text()
    assert "not generic" in source.lower()
    assert "<const" not in source
