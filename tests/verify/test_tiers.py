import math
import subprocess
import sys

import pytest

import nm_core as nm
from nm_core.ir import Contract, Gate, Module, Repeat, Routine, Within
from nm_passes.logic import Effort, truth_tables
from nm_passes.verify import function_of, verify_module
from tests.support.oracles import flip, global_phase, one, phase
from tests.support.proving import around, context, judge, wires

XOR = Contract("xor", (0, 1, 2), (3,))
PHASE = Contract("phase", (0, 1))


def codes(verdict):
    return [(found.code, found.severity) for found in verdict.diagnostics]


def test_the_structural_artifact_is_the_sorted_anf_with_pairs_cancelled():
    body = [flip(3, 2, 0), flip(3, 1), flip(3, 1, 2), flip(3), flip(3, 2, 1), flip(3, 0)]
    proof = judge(4, body, XOR).proof
    assert proof.tier == "structural"
    assert proof.artifact["outputs"] == [[[], [0], [0, 2], [1]]]
    assert proof.artifact_hash == judge(4, body[::-1], XOR).proof.artifact_hash


def test_the_structural_tier_loads_no_numpy():
    source = """xor_oracle f(x: QReg<40>, out: QReg<1>) implements popcount(x) % 2 {
        for i in 0..<40 { CNOT(x[i], out[0]); }
    }"""
    script = (
        f"import sys, nm_core; nm_core.compile({source!r}, experimental=True); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"nm_passes.verify.structural" in loaded.split()
    assert b"numpy" not in loaded.split()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (around([one("H", 3)], [flip(0, 1), flip(0, 1)]), "`H` is not X, CNOT or CCNOT"),
        ([flip(3, 0, 1, 2)], "`ctrl(3) @ X` is not"),
        (around([flip(0, 1)], [flip(3, 0)]), "`CNOT` targets `#0`"),
        ([flip(3, 4), flip(3, 4)], "`CNOT` is controlled by `#4`"),
    ],
)
def test_the_fallback_names_its_first_cause_and_the_profiles_agree(body, cause):
    frozen, full = (judge(5, body, XOR, profile=profile) for profile in ("frozen", "full"))
    assert codes(frozen) == [("NM-ORACLE-013", "warning")]
    assert codes(full) == [("NM-ORACLE-013", "note")]
    assert cause in full.diagnostics[0].message
    assert frozen.tier == full.tier == "exhaustive"
    assert frozen.proof.artifact_hash == full.proof.artifact_hash


def test_exhaustive_artifacts_are_discrete():
    assert judge(4, [flip(3, 0, 1, 2)], XOR).proof.artifact["table"] == [0] * 7 + [1]
    assert judge(2, [one("Z", 1)], PHASE).proof.artifact["signs"] == [1, 1, -1, -1]


def test_the_norm_is_the_row_sum_and_not_the_largest_entry():
    def turned(count):
        return judge(
            3, [one("Rx", wire, 0.8e-10) for wire in range(count)], Contract("phase", (0, 1, 2))
        )

    assert turned(2).verdict == "proved"
    assert codes(turned(3)) == [("NM-ORACLE-015", "error")]


def test_leakage_is_judged_first():
    body = [flip(0), one("S", 0), flip(2, 0, 1)]
    verdict = judge(3, body, Contract("phase", (0, 1), clean=(2,)))
    assert codes(verdict) == [("NM-ORACLE-007", "error")]
    assert verdict.counterexample.input == "010"


def test_a_narrow_repeat_is_not_expanded():
    verdict = judge(2, [Repeat(10**8 - 1, (one("Z", 0),))], PHASE)
    assert verdict.proof.artifact["signs"] == [1, -1, 1, -1]


def test_frozen_stops_at_five_qubits():
    verdict = judge(6, [flip(3, 0, 1, 2)], XOR, profile="frozen")
    assert verdict.verdict == "undecided"
    assert "6 qubits" in verdict.diagnostics[-1].message
    assert "`ctrl(3) @ X`" in verdict.diagnostics[-1].message


@pytest.mark.parametrize("width", [4, 30])
@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ([flip(3, 0, 1)], "dirty-ancilla"),
        ([flip(0, 1)], "input-modified"),
        ([one("H", 2)], "output-not-xor"),
        ([phase(math.pi, 2, 0)], "relative-phase"),
        ([global_phase(1e-9)], "global-phase"),
    ],
)
def test_each_fault_has_its_name_in_both_tiers(width, body, fault):
    verdict = judge(width, body, Contract("xor", (0, 1), (2,), (3,)))
    assert (verdict.verdict, verdict.fault) == ("refuted", fault)
    assert len(verdict.counterexample.input) == width
    assert verdict.counterexample.replayed


@pytest.mark.parametrize("width", [3, 30])
def test_a_borrowed_qubit_may_have_no_effect(width):
    assert judge(width, [one("Z", 2)], PHASE).fault == "relative-phase"
    assert judge(width, [flip(1, 2)], Contract("xor", (0,), (1,))).fault == "output-not-xor"


@pytest.mark.parametrize("width", [2, 30])
def test_a_global_phase_can_be_waived_and_nan_cannot(width):
    assert judge(width, [one("Rz", 0, math.pi)], PHASE).fault == "global-phase"
    assert judge(width, [one("Rz", 0, math.pi)], PHASE, up_to_global_phase=True).proof
    assert judge(width, [one("P", 0, math.nan)], PHASE).verdict == "undecided"


@pytest.mark.parametrize(
    ("width", "body", "tier"),
    [
        (4, [flip(3, 0, 2)], "structural"),
        (4, around([one("H", 3)], [Gate("Z", (3,), (0, 2))]), "exhaustive"),
        (9, around([one("H", 3)], [Gate("Z", (3,), (0, 2))]), "symbolic"),
    ],
)
def test_every_tier_gives_its_function(width, body, tier):
    oracle = Routine("f", width, tuple(body), contract=XOR)
    proof = verify_module(Module(roots=(oracle,)), context())["f"]
    function = function_of(oracle, proof)
    assert proof.tier == tier
    [(_, tables)] = truth_tables(function.graph, function.outputs, function.inputs, Effort())
    assert tables == [0b10100000]


def test_a_symbolic_artifact_is_that_of_the_flat_circuit():
    contract, compute, copy = Contract("xor", wires(0, 6), (6,), (7,)), flip(7, 0, 1), flip(6, 7)
    flat = judge(8, [compute, copy, compute], contract).proof
    assert (
        flat.artifact_hash == judge(8, [Within((compute,), (copy,))], contract).proof.artifact_hash
    )
    assert flat.artifact_hash != judge(8, [compute, compute], contract).proof.artifact_hash


def test_a_cache_spares_only_unchanged_oracles_and_keeps_to_the_profile():
    def module(*controls):
        return Module(roots=(Routine("f", 9, (flip(3, *controls),), contract=XOR),))

    cache, again, frozen = {}, context(), context("frozen")
    first = verify_module(module(0, 1, 2), context(), cache)["f"]
    assert verify_module(module(0, 1, 2), again, cache)["f"] is first
    assert [found.code for found in again.log.shown] == ["NM-ORACLE-013"]
    assert not verify_module(module(0, 1, 8), context(), cache)
    assert not verify_module(module(0, 1, 2), frozen, cache)


def test_a_counterexample_names_registers_the_qubit_and_its_line():
    source = """xor_oracle f(x: QReg<9>, out: QReg<1>, w: CleanAncilla<2>) {
        ctrl(x) @ X(w[1]);
        CNOT(w[1], out[0]);
    }"""
    found = nm.check(source, experimental=True).diagnostics[-1].to_json()
    example = found["counterexample"]
    assert (found["code"], found["line"], example["line"]) == ("NM-ORACLE-007", 2, 2)
    assert (example["qubit"], example["expected"], example["actual"]) == ("w[1]", "0", "1")
    assert example["registers"]["x"] == "1" * 9


def test_only_the_parity_of_a_structural_repeat_matters():
    body = [
        Repeat(40_000_001, (flip(3, 0), Repeat(2, (flip(3, 1),)))),
        Repeat(10**6, (flip(3, 2),)),
    ]
    assert judge(4, body, XOR).proof.artifact["outputs"] == [[[0]]]


def test_a_fault_in_a_packages_gates_is_shown_at_the_users_call():
    source = """use package.arithmetic@0.1;
    xor_oracle f(x: QReg<8>, out: QReg<1>) implements x[0..<4] <= x[4..<8] {
      less_than(x[0..<4], x[4..<8], out);
    }"""
    found = nm.check(source, experimental=True).diagnostics[-1]
    assert (found.code, found.span.line) == ("NM-ORACLE-021", 3)
    assert found.span.text.startswith("less_than(")
