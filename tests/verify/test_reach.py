"""Wide oracles, as people write and optimise them."""

import math
from random import Random

import pytest
from qiskit import QuantumCircuit, synthesis, transpile

import nm_core as nm
from nm_core.ir import Apply, Bit, Const, Contract, Gate, Routine, unsigned
from nm_passes.verify import equivalent
from tests.support.circuits import random_gate
from tests.support.oracles import (
    cheap_toffoli,
    flip,
    fourier_adder,
    margolus,
    one,
    rewritten,
    ripple_adder,
    toffoli,
)
from tests.support.proving import around, judge, wires

PATTERN = 0x9E3779B97F4A7C15


def chain(width, shape):
    """Folds the inputs into the last of as many wires after them, of which the first is free."""
    return [g for i in range(1, width) for g in shape(width + i, i, (width + i - 1) * (i > 1))]


def chain_contract(width, operator, constant):
    function = Apply(operator, (unsigned(range(width)), Const(constant)))
    return Contract("xor", wires(0, width), (width,), wires(width + 1, 2 * width), function)


@pytest.mark.parametrize("shape", [toffoli, cheap_toffoli, margolus])
def test_decomposed_toffolis_on_scratch(shape):
    body = around(chain(200, shape), [flip(200, 399)])
    assert judge(400, body, chain_contract(200, "==", 2**200 - 1)).verdict == "proved"
    wrong = judge(400, body, chain_contract(200, ">=", 2**200 - 2))
    assert wrong.fault == "wrong-function"
    assert wrong.counterexample.input == "0" + "1" * 199 + "0" * 200


def test_a_chain_of_ors_whose_forms_keep_growing():
    body = around(
        chain(700, lambda t, a, b: [flip(t, a, b), flip(t, a), flip(t, b)]), [flip(700, 1399)]
    )
    assert judge(1400, body, chain_contract(700, "!=", 0)).verdict == "proved"


@pytest.mark.parametrize(
    ("name", "target", "angles", "fault"),
    [
        ("X", 65, (), "dirty-ancilla"),
        ("H", 64, (), "output-not-xor"),
        ("Ry", 64, (1e-6,), "output-not-xor"),
        ("P", 64, (1e-6,), "relative-phase"),
    ],
)
def test_a_fault_on_one_input_in_two_to_the_64(name, target, angles, fault):
    zeros = [flip(wire) for wire in range(64) if not PATTERN >> wire & 1]
    body = around(zeros, [Gate(name, (target,), wires(0, 64), angles)])
    verdict = judge(66, body, Contract("xor", wires(0, 64), (64,), (65,)))
    assert verdict.fault == fault
    assert verdict.counterexample.input[:64] == f"{PATTERN:064b}"[::-1]


def test_a_fourier_adder_is_a_ripple_adder_and_a_sum():
    a, b, out = wires(0, 64), wires(64, 128), wires(128, 192)
    contract = Contract("xor", a + b, out, (192,), Apply("+", (unsigned(a), unsigned(b))))
    copy = list(map(flip, out, b))
    fourier, ripple = around(fourier_adder(a, b), copy), around(ripple_adder(a, b, 192), copy)
    assert judge(193, fourier, contract, against=ripple).verdict == "proved"
    other = around([flip(192), *ripple_adder(a, b, 192)], copy)
    assert judge(193, fourier, contract, against=other).fault == "wrong-function"


def test_a_reference_that_breaks_the_contract_is_named():
    verdict = judge(9, [flip(1, 0)], Contract("xor", (0,), (1,)), against=[flip(1, 0), one("T", 0)])
    assert (verdict.verdict, verdict.fault) == ("refuted", "wrong-function")
    assert [found.code for found in verdict.diagnostics] == ["NM-ORACLE-021", "NM-ORACLE-014"]


@pytest.mark.parametrize(
    ("basis", "level"), [("u cx", 3), ("rz sx cx", 2), ("h s sdg t tdg x z cx", 1)]
)
@pytest.mark.parametrize(
    ("synthesise", "is_clean"),
    [
        (synthesis.synth_mcx_n_clean_m15, True),
        (synthesis.synth_mcx_1_clean_kg24, True),
        (synthesis.synth_mcx_n_dirty_i15, False),
        (synthesis.synth_mcx_1_dirty_kg24, False),
    ],
)
def test_transpiled_multi_controlled_gates(synthesise, is_clean, basis, level):
    settings = {"optimization_level": level, "qubits_initially_zero": False, "seed_transpiler": 1}
    circuit = transpile(synthesise(30), basis_gates=basis.split(), **settings)
    clean = range(31, circuit.num_qubits) if is_clean else ()
    verdict = nm.verify_oracle(
        circuit, "xor", range(30), [30], clean, implements="x == 2 ** 30 - 1"
    )
    assert verdict.verdict == "proved"


@pytest.mark.parametrize(
    "synthesise", [synthesis.synth_mcx_noaux_v24, synthesis.synth_mcx_noaux_hp24]
)
def test_multi_controlled_gates_with_no_qubit_to_spare(synthesise):
    reference = QuantumCircuit(27)
    reference.mcx(list(range(26)), 26)
    verdict = nm.verify_oracle(
        synthesise(26), "xor", range(26), [26], against=reference, timeout=None
    )
    assert verdict.verdict == "proved"


def test_a_hard_comparison_is_undecided_and_no_pass():
    product = Apply("*", (unsigned(range(40)), unsigned(range(40, 80))))
    contract = Contract("xor", wires(0, 80), (80,), (), Apply("==", (product, Const(2**61 - 1))))
    verdict = judge(81, [], contract, timeout=0.3)
    assert (verdict.verdict, verdict.proof) == ("undecided", None)
    assert verdict.diagnostics[-1].code == "NM-ORACLE-016"


def test_rounding_adds_up_and_is_reported():
    def drifting(count):
        return judge(40, [one("P", wire, math.pi + 4e-12) for wire in range(count)], contract)

    contract = Contract("phase", wires(0, 40))
    assert 3.9e-11 < drifting(10).proof.error_bound < 1e-10
    assert drifting(40).verdict != "proved"


@pytest.mark.parametrize("seed", range(6))
def test_wide_routines_with_arbitrary_angles_equal_their_rewrites(seed):
    rng = Random(seed)
    routine = Routine("a", 40, tuple(random_gate(rng, range(40)) for _ in range(200)))
    assert equivalent(routine, rewritten(rng, routine)).verdict == "proved"


def test_routines_that_differ_by_a_global_phase_are_not_equivalent():
    first, second = (Routine(name, 1, (one(name, 0, 0.3),)) for name in ("P", "Rz"))
    verdict = equivalent(first, second)
    assert (verdict.verdict, verdict.fault) == ("refuted", "global-phase")


def test_a_formula_too_hard_to_solve_is_its_own_specification():
    rng, compute, clauses = Random(0), [], []
    for scratch in range(501, 4701, 2):
        chosen = [(wire, rng.getrandbits(1)) for wire in rng.sample(range(500), 3)]
        (a, _), (b, _), (c, _) = chosen
        flips = [flip(wire) for wire, sign in chosen if sign]
        compute += around(flips, [flip(scratch, a, b), flip(scratch + 1, scratch, c)])
        compute.append(flip(scratch + 1))
        literals = tuple(Apply("^", (Bit(wire), Const(sign))) for wire, sign in chosen)
        clauses.append(Apply("!", (Apply("&&", literals),)))
    contract = Contract("xor", wires(0, 500), (500,), wires(501, 4701), Apply("&&", tuple(clauses)))
    body = around(compute, [flip(500, *range(502, 4701, 2))])
    assert judge(4701, body, contract).verdict == "proved"
