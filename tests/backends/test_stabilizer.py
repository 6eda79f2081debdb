import itertools
import math
import random

import numpy as np
import pytest
import stim
from nm_backend_stabilizer import bulk
from nm_backend_stabilizer.feedback import only_pauli_feedback, parity_of
from nm_backend_stabilizer.translate import unitary_lines

import nm_core as nm
from nm_core.gates import GATES
from nm_core.ir import Apply, Bit, Const, Gate, If, Measure, Repeat, Routine, unsigned
from nm_core.semantics.dense import unitary
from nm_core.semantics.operators import evaluate
from tests.support.running import assert_distributed, gate, measuring, program_of


@pytest.mark.parametrize("base", GATES.values(), ids=GATES)
def test_every_clifford_gate_has_its_matrix_up_to_phase(base):
    steps = [k * math.pi / 2 for k in (-1, 0, 1, 2, 4)]
    for controls, angles in itertools.product(
        range(3), itertools.product(steps, repeat=base.angles)
    ):
        wires = (2, 0, 3, 1)[: base.targets + controls]
        step = Gate(base.name, wires[: base.targets], wires[base.targets :], angles)
        if step.is_clifford:
            circuit = stim.Circuit("\n".join(["I 3", *unitary_lines((step,))]))
            found = circuit.to_tableau().to_unitary_matrix(endian="little")
            assert abs(np.vdot(found, unitary([step], 4))) == pytest.approx(16, abs=1e-4)


def test_a_long_repeat_is_not_expanded():
    body = (Repeat(10**6 + 1, (gate("X", 0), gate("X", 0, 1))),)
    assert len(unitary_lines(body)) == 4
    assert nm.run(measuring(2, body), seed=1).counts == {"11": 1024}
    only_phases = [Repeat(100, (Gate("GPhase", (), (), (0.3,)),))]
    assert nm.run(measuring(1, only_phases), backend="stabilizer").counts == {"0": 1024}


@pytest.mark.parametrize("shots", [500, 10**6])
def test_a_wide_ghz_state(shots):
    program = measuring(1500, [gate("H", 0), *(gate("X", w, w + 1) for w in range(1499))])
    result = nm.run(program, shots, seed=2)
    assert result.backend == "stabilizer"
    assert_distributed(result.counts, {"0" * 1500: 0.5, "1" * 1500: 0.5})


def test_many_shots_with_many_outcomes_come_in_batches():
    program = measuring(70, [gate("H", wire) for wire in range(69)])
    counts = nm.run(program, 20_000, seed=2).counts
    assert len(counts) == 20_000
    assert {key[69] for key in counts} == {"0"}


def test_feedback_that_is_not_pauli_takes_the_slower_route_at_any_width():
    spread = [gate("X", 2, wire) for wire in range(3, 120)]
    body = (
        *(gate("H", 0), gate("H", 1), Measure((0, 1), (0, 1))),
        If(Apply("&", (Bit(0), Bit(1))), (gate("H", 2),)),
        *spread,
        Measure((2, 119), (2, 3)),
    )
    result = nm.run(program_of(120, body, 4), 4000, seed=1, backend="stabilizer")
    quarters = dict.fromkeys(["0000", "0100", "1000"], 1 / 4)
    assert_distributed(result.counts, {**quarters, "1100": 1 / 8, "1111": 1 / 8})


@pytest.mark.parametrize("seed", range(20))
def test_parities_of_many_bits_are_recognised(seed):
    rng = random.Random(seed)
    condition = Apply("^", tuple(map(Bit, rng.sample(range(12), 9))))
    for _ in range(3):
        other = rng.choice([Bit(rng.randrange(12)), Const(rng.randrange(2))])
        condition = Apply(rng.choice(["==", "!=", "^"]), (Apply("!", (condition,)), other))
    parity = parity_of(condition)
    for _ in range(50):
        bits = [rng.randrange(2) for _ in range(12)]
        assert (sum(bits[b] for b in parity.bits) + parity.negated) % 2 == evaluate(condition, bits)


def test_only_paulis_on_a_parity_count_as_pauli_feedback():
    def accepted(condition, step):
        return only_pauli_feedback(Routine("main", 2, (If(condition, (step,)),), bit_count=9))

    assert accepted(Apply("==", (unsigned([0]), Const(1))), gate("Y", 0))
    assert not accepted(Apply("==", (unsigned([0, 1]), Const(1))), gate("Y", 0))
    assert not accepted(Apply("==", (unsigned(range(9)), Const(1))), gate("Y", 0))
    assert not accepted(Bit(0), gate("H", 0))
    assert not accepted(Bit(0), gate("X", 0, 1))


def test_a_reference_shot_taken_in_pieces_gives_the_same_distribution(monkeypatch):
    monkeypatch.setattr(bulk, "_LONG_TABLEAU_WORK", 0)
    body = (
        *(gate("H", 0), gate("X", 1), gate("X", 0, 1), Measure((0,), (0,))),
        If(Bit(0), (gate("X", 2),)),
        Repeat(101, (gate("X", 2),)),
        Measure((1, 2), (1, 2)),
    )
    counts = nm.run(program_of(3, body, 4), seed=1, backend="stabilizer").counts
    assert_distributed(counts, {"011": 0.5, "100": 0.5})
