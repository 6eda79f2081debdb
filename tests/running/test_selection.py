import subprocess
import sys
from itertools import pairwise

import pytest

import nm_core as nm
from nm_core.ir import Apply, Bit, Controlled, If, Measure, Repeat, Reset, Within
from nm_core.plugins.backend import Estimate
from nm_core.running import selection
from nm_core.running.limits import size_text, usable_memory
from nm_core.running.selection import execution_warnings
from nm_core.semantics.outcomes import Outcomes
from tests.support.running import gate, measuring, program_of
from tests.support.searches import TOFFOLIS, random_clauses, sat_search


def dense(width, profile="full"):
    turns = [gate("Ry", wire, angles=(0.3,)) for wire in range(width)]
    chain = [gate("X", *pair) for pair in pairwise(range(width))]
    return measuring(width, (*turns, *chain) * 2, profile=profile)


def ghz(width, profile="full"):
    return measuring(
        width, [gate("H", 0), *(gate("X", 0, w) for w in range(1, width))], None, profile
    )


SPREAD = [gate("H", wire) for wire in range(50)]


def refusal(program, **arguments):
    with pytest.raises(nm.CompileError) as caught:
        nm.run(program, **arguments)
    (found,) = caught.value.diagnostics
    assert (found.code, found.severity) == ("NM-EXEC-001", "error")
    return found


@pytest.mark.parametrize(
    ("program", "backend", "words"),
    [
        (ghz(3), "stabilizer", "Clifford"),
        (dense(5), "reference", "NumPy"),
        (dense(18), "statevector", "18 qubits"),
    ],
)
def test_auto_says_what_it_picked_and_why(program, backend, words):
    report = nm.run(program).to_json()
    assert report["backend"] == backend
    assert words in report["backendReason"]


def test_enclosing_controls_count_towards_being_clifford():
    inner = Within((gate("H", 1),), (gate("Z", 1),))
    assert nm.run(measuring(3, [Controlled((0,), (inner,))])).backend == "stabilizer"
    twice = measuring(3, [Controlled((0, 2), (inner,))])
    assert "`ctrl(2) @ Z` is not a Clifford" in refusal(twice, backend="stabilizer").message


def test_the_frozen_ceilings():
    for fits, too_wide in [
        (dense(14, "frozen"), dense(15, "frozen")),
        (ghz(100, "frozen"), ghz(101, "frozen")),
    ]:
        assert nm.run(fits).shots == 1024
        assert execution_warnings(fits) == []
        assert "--profile full" in refusal(too_wide).hint
        assert [(d.code, d.severity) for d in execution_warnings(too_wide)] == [
            ("NM-EXEC-001", "warning")
        ]
    assert "limit of 14" in refusal(ghz(15, "frozen"), backend="reference").message


def test_what_cannot_fit_is_refused_with_the_memory_that_it_needs():
    assert "40 qubits need 16 TiB" in refusal(dense(40)).message
    assert "40 qubits need 8 TiB" in refusal(dense(40), precision="single").message
    assert "20 qubits need 16 MiB, and 8 MiB" in refusal(dense(20), memory=8 << 20).message
    assert execution_warnings(dense(40))


@pytest.mark.parametrize(
    "body",
    [
        [
            *SPREAD,
            *(gate("T", wire, wire + 1) for wire in range(49)),
            *(gate("Ry", w, angles=(1.0,)) for w in range(50)),
        ],
        [*SPREAD, *(gate("X", wire, wire + 1, wire + 50) for wire in range(49))],
        [Repeat(1000, dense(50).main.routine.body[:-1])],
    ],
)
def test_check_warns_of_the_axes_that_a_run_would_reach(body):
    program = measuring(100, body)
    (warning,) = execution_warnings(program)
    assert "statevector: 50 qubits need 16 PiB" in warning.message
    assert "statevector: 50 qubits need 16 PiB" in refusal(program).message


def test_axes_that_come_after_a_measurement_are_refused_before_they_are_allocated():
    program = measuring(50, [Reset((0,)), *dense(50).main.routine.body[:-1]])
    assert "the first 17 qubits need 2 MiB" in refusal(program, memory=3 << 19).message


def test_axes_that_only_large_tables_reveal_are_refused_before_they_are_allocated():
    logic = [gate("Z", wire, wire + 1, wire + 2) for wire in range(48)]
    program = measuring(50, [*SPREAD, *logic, *SPREAD])
    assert "the first 17 qubits need 2 MiB" in refusal(program, memory=3 << 19).message


def test_a_wide_clifford_circuit_with_any_feedback_goes_to_the_backend_that_is_sure_of_it():
    coins = [gate("H", 0), gate("H", 1), Measure((0, 1), (0, 1))]
    feedback = If(Apply("&", (Bit(0), Bit(1))), (gate("S", 2),))
    cluster = [*SPREAD, *(gate("Z", wire, wire + 1) for wire in range(49)), *SPREAD]
    body = [*coins, feedback, *cluster, *(gate("X", 8000 - 1, w) for w in range(3))]
    assert nm.run(program_of(8000, body, 2), 8).backend == "stabilizer"


@pytest.mark.parametrize("toffoli", TOFFOLIS)
def test_scratch_does_not_count_against_memory(toffoli):
    program = measuring(*sat_search(10, random_clauses(10, 30), 3, toffoli), range(10))
    assert execution_warnings(program) == []
    assert nm.run(program).backend == "statevector"


@pytest.mark.parametrize(("program", "name"), [(ghz(60), "stabilizer"), (dense(20), "statevector")])
def test_a_missing_plugin_that_could_run_it_is_named(program, name, monkeypatch):
    installed = selection._own
    monkeypatch.setattr(
        selection, "_own", lambda r, n: installed(r, n) if n == "reference" else None
    )
    hint = refusal(program, memory=20 << 20).hint
    assert "pip install" in hint
    assert f"nm_backends/{name}" in hint
    assert "pip install" not in refusal(dense(40, "frozen")).hint


class Stranger:
    @nm.hookimpl
    def nm_backend(self):
        def sample(job, random):
            return Outcomes.from_bits([[job.options["bit"]]], [job.shots])

        return [nm.Backend(name="echo", assess=lambda _: Estimate(0), sample=sample, options=None)]


def test_a_stranger_runs_only_by_name_and_gets_its_options():
    compiler = nm.Compiler([Stranger()])
    program = compiler.compile("OPENQASM 2.0; qreg q[1]; creg c[1]; measure q -> c;")
    assert nm.run(program).backend == "stabilizer"
    assert nm.run(program, backend="echo", backend_options={"bit": 1}).counts == {"1": 1024}
    unmeasured = compiler.compile("fn main() { let q = qreg[1]; }")
    assert "only samples" in refusal(unmeasured, backend="echo").message


@pytest.mark.parametrize(
    ("group", "limits"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": str(1 << 30)}),
        ("0::/", {"memory.max": str(1 << 30)}),
        ("4:memory:/hidden/by/namespace", {"memory/memory.limit_in_bytes": str(1 << 30)}),
    ],
)
def test_a_container_limit_is_respected(group, limits, tmp_path):
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    files |= {"proc/self/cgroup": group, "proc/meminfo": "MemAvailable:  8000000 kB"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert 3 << 28 < usable_memory(str(tmp_path)) < 1 << 30


def test_sizes_read_well():
    sizes = [0, 1023, 1536, 16 << 30, 1 << 2000]
    assert list(map(size_text, sizes)) == ["0 B", "1023 B", "1.5 KiB", "16 GiB", "2^2000 B"]


def test_assessing_imports_nothing_heavy():
    script = """
import sys, nm_core as nm
source = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[60]; qreg r[60]; ry(1) q; cx q, r;'
assert [d.code for d in nm.check(source).diagnostics] == ["NM-EXEC-001"]
assert not {"numpy", "numba", "stim"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
