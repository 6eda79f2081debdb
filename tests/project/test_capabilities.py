"""Each ready range in the manifest runs at both its ends, and a frozen one stops there."""

import json
import math
import shutil
from pathlib import Path

import pytest

import nm_core as nm
from nm_passes.capabilities import READY_RANGES
from nm_passes.simon import run_simon
from tests.support.cli import nm_cli
from tests.support.programs import counts, in_main

USES = """use package.algorithms.textbook@0.1;
use package.algorithms.oracle_adapters@0.1;
use package.algorithms.grover_primitives@{};
const N: Int = {};"""


def run(n, profile, body, declarations=""):
    uses = USES.format("0.2" if profile == "frozen" else "0.3", n)
    return counts(in_main(f"let x = qreg[N]; {body}", uses + declarations), 64, profile=profile)


def bernstein_vazirani(n, profile):
    oracle = "xor_oracle f(x: QReg<N>, y: QReg<1>) { for i in 0..<N { CNOT(x[i], y); } }"
    body = "let y = qreg[1]; return bernstein_vazirani(x, y, oracle: f);"
    return set(run(n, profile, body, oracle)) == {"1" * n}


def deutsch_jozsa(n, profile):
    oracle = "xor_oracle f(x: QReg<N>, y: QReg<1>) { CNOT(x[0], y); CCNOT(x[1], x[N - 1], y); }"
    found = run(n, profile, "let y = qreg[1]; return deutsch_jozsa(x, y, oracle: f);", oracle)
    return all(key.startswith("1") for key in found)


def grover(n, profile):
    body = f"grover<N, {int(math.pi / 4 * 2 ** (n / 2))}>(x, oracle: f); return measure_all(x);"
    return run(n, profile, body, "phase_oracle f(q: QReg<N>) { mcz(q); }")["1" * n] >= 62


def ghz(n, profile):
    body = "H(x[0]); for i in 0..<N - 1 { CNOT(x[i], x[i + 1]); } return measure_all(x);"
    return set(run(n, profile, body)) == {"0" * n, "1" * n}


def adapter(n, profile):
    body = """let s: CleanAncilla<1> = qreg[1]; let m = prepare_minus(s);
    H(x); parity_phase(x, using: m); H(x); let s = release_minus(m); return measure_all(x);"""
    return set(run(n, profile, body)) == {"1" * n}


def simon(n, profile):
    plan = json.loads(Path("plan.json").read_text())
    plan |= {
        "oracle": plan["oracle"].partition("::")[0] + "::folded",
        "size": n,
        "attempts": min(8 * n, n + 40),
    }
    plan["backend"] = "browser-statevector" if profile == "frozen" else "auto"
    Path("plan.json").write_text(json.dumps(plan))
    return run_simon("plan.json", experimental=True, profile=profile).outcome == "recovered"


JOBS = dict(
    zip(
        (bernstein_vazirani, deutsch_jozsa, grover, ghz, adapter, simon),
        (ranges for jobs in READY_RANGES.values() for ranges in jobs.values()),
        strict=True,
    )
)


@pytest.fixture(autouse=True)
def _beside_the_simon_example(tmp_path, monkeypatch):
    example = Path(__file__).parents[2] / "examples/simon"
    monkeypatch.chdir(shutil.copytree(example, tmp_path / "simon"))


@pytest.mark.parametrize("profile", ["frozen", "full"])
@pytest.mark.parametrize("job", JOBS)
def test_both_ends_run(job, profile):
    assert all(job(n, profile) for n in JOBS[job][profile])


@pytest.mark.parametrize("job", JOBS)
def test_the_frozen_range_is_the_whole_range(job):
    try:
        is_right = job(JOBS[job]["frozen"][1] + 1, "frozen")
    except nm.CompileError:
        is_right = False
    assert not is_right


def test_the_command():
    report = nm_cli("capabilities", "--json", "--experimental-generic-simon").json
    assert [c["feature"] for c in report["capabilities"]] == list(report["features"])
    assert report["limits"]["frozen"]["statevectorQubits"] == 14
    assert "genericOracles: experimental, off" in nm_cli("capabilities").stdout
