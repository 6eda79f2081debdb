"""Circuits for a device whose two-qubit gate is CZ, and angles at the edge of rounding."""

import cmath
import math
from random import Random

import numpy as np
import pytest
from qiskit import QuantumCircuit, synthesis, transpile
from qiskit.quantum_info import Operator

import nm_core as nm
from nm_core.ir import Bit, Contract, Gate, Repeat
from nm_core.semantics.dense import evolve
from nm_passes.logic import Effort
from nm_passes.verify.symbolic.attempt import Attempt
from nm_passes.verify.symbolic.forms import Forms
from nm_passes.verify.symbolic.gate_rules import GateRules
from nm_passes.verify.symbolic.pairs import Pairs
from nm_passes.verify.symbolic.pathsum import Lengths
from tests.support.circuits import random_gate
from tests.support.oracles import flip, one
from tests.support.proving import around, judge, wires


def on_cz(circuit, level):
    settings = {"optimization_level": level, "qubits_initially_zero": False, "seed_transpiler": 3}
    return transpile(circuit, basis_gates=["rz", "sx", "x", "cz"], **settings)


def copied_sum(bits):
    adder = synthesis.adder_qft_d00(bits, kind="fixed")
    circuit = QuantumCircuit(3 * bits).compose(adder)
    circuit.cx(range(bits, 2 * bits), range(2 * bits, 3 * bits))
    return circuit.compose(adder.inverse())


def test_angles_moved_through_a_pair_of_czs():
    circuit = on_cz(synthesis.synth_mcx_1_clean_b95(40), 3)
    verdict = nm.verify_oracle(circuit, "xor", range(40), [40], [41], "x == 2 ** 40 - 1")
    assert verdict.verdict == "proved"


def test_swaps_of_superposed_qubits_made_of_czs():
    circuit = on_cz(copied_sum(10), 1)
    verdict = nm.verify_oracle(circuit, "xor", range(20), range(20, 30), (), "x[0..9] + x[10..19]")
    assert verdict.verdict == "proved"


@pytest.mark.parametrize("seed", range(12))
def test_one_gate_dropped_from_a_cz_circuit_is_judged_as_its_matrix_is(seed):
    circuit = on_cz(copied_sum(2), 1 + seed % 3)
    ideal = Operator(circuit).data
    del circuit.data[Random(seed).randrange(len(circuit.data))]
    verdict = nm.verify_oracle(circuit, "xor", range(4), [4, 5], (), "x[0..1] + x[2..3]")
    assert verdict.verdict == "refuted"
    column = int(verdict.counterexample.input[::-1], 2)
    assert np.linalg.norm((Operator(circuit).data - ideal)[:, column]) > 1e-3


def test_joining_pairs_keeps_the_matrix():
    def gate(rng):
        target, control = rng.sample(range(3), 2)
        choices = [Gate("Z", (target,), (control,)), flip(target), random_gate(rng, range(3))]
        choices[0] = rng.choice([choices[0], flip(target, control)])
        choices += [one(name, target, rng.uniform(-7, 7)) for name in ("Rx", "Ry", "P")]
        return rng.choices(choices, [8, 2, 1, 1, 1, 2])[0]

    joined = 0
    for rng in map(Random, range(200)):
        before, pairs = [gate(rng) for _ in range(30)], Pairs(Effort())
        after = list(pairs.joined(before))
        a, b = (evolve(np.eye(8, dtype=complex), body) for body in (before, after))
        assert np.linalg.norm(a - cmath.exp(1j * sum(pairs.phases)) * b, 2) < pairs.error + 1e-14
        joined += len(pairs.phases)
    assert joined > 100


def test_cnots_made_of_czs_cost_no_path_variable():
    circuit = QuantumCircuit(3)
    for control, target in (0, 1), (1, 2), (2, 0), (0, 1):
        circuit.cx(control, target)
    routine, forms = nm.compile(on_cz(circuit, 0)).module.main.routine, Forms(Effort())
    attempt = Attempt(
        routine, Contract("phase", (0, 1, 2)), forms, Lengths(), GateRules(1e-10, False)
    )
    assert attempt.action(1e-10, fix_gauge=False)
    assert not forms.summed


def test_a_superposed_qubit_that_is_borrowed_and_given_back():
    a, b, c, d, out = range(5)
    toggles = [flip(c, a, out), flip(c, b, out), *around([flip(a, b)], [flip(c, a, out)])]
    triple = [flip(d, a, b), flip(c, d, out), flip(d, a, b), flip(c, d, out)]
    again = [flip(d, a, out), flip(c, d, b), flip(d, a, out), flip(c, d, b)]
    body = around([one("H", out)], [*toggles, *triple, *again, Gate("Z", (out,), (a,))])
    verdict = judge(40, body, Contract("xor", (a, b), (out,), (), Bit(a)))
    assert verdict.verdict == "proved"


def test_a_small_rotation_about_a_round_axis_under_a_loose_tolerance():
    body = around([one("U", 0, 0.003, 0.0, math.pi / 1024), flip(1, 0)], [])
    verdict = judge(6, body, Contract("phase", wires(0, 6)), tolerance=1e-5)
    assert verdict.verdict == "proved"


@pytest.mark.parametrize(("excess", "verdict"), [(0, "undecided"), (1e-12, "refuted")])
def test_the_matrix_is_not_refuted_by_its_own_rounding(excess, verdict):
    body = [Repeat(2_000_000, (one("P", 0, math.pi + excess),))]
    assert judge(2, body, Contract("phase", (0, 1))).verdict == verdict
