"""Every path of `statevector` against the plain evaluator, amplitude by amplitude."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from nm_backend_statevector.state import Statevector

import nm_core as nm
from nm_core.ir import Adjoint, Controlled, Gate, Repeat, Within
from nm_core.running.reference import ReferenceState
from nm_core.semantics.dense import basis_state, evolve, unitary
from nm_core.semantics.flatten import gates
from tests.support.circuits import random_body
from tests.support.running import assert_distributed, gate, job_of, measuring, program_of
from tests.support.searches import TOFFOLIS, diffusion

TOLERANCES = {"double": 1e-11, "single": 3e-6}


def agreed(width, body, precision="double", **fields):
    state = Statevector(job_of(width, body, precision=precision, **fields))
    state.apply(tuple(body))
    expected = evolve(basis_state(width), body)
    assert np.abs(state.amplitudes() - expected).max() < TOLERANCES[precision]
    return state


def scrambled(rng, wires):
    """A state in which all the wires are entangled."""
    turns = [gate("U", w, angles=tuple(rng.uniform(0.3, 2.8) for _ in range(3))) for w in wires]
    return (*turns, *(gate("Z", a, b) for a, b in pairwise(wires)))


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("seed", range(60))
def test_random_circuits(seed, precision):
    rng = random.Random(seed)
    width = rng.randint(1, 10)
    agreed(width, random_body(rng, range(width), rng.randint(1, 70)), precision)


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("width", [12, 13, 14, 16, 18])
def test_states_of_many_tiles_on_several_threads(width, precision):
    rng = random.Random(width)
    body = (*scrambled(rng, range(width)), *random_body(rng, range(width), 90))
    agreed(width, body, precision, options={"threads": 3})


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("seed", range(8))
def test_ladders_of_cnots_around_phases(seed, precision):
    rng = random.Random(seed)
    body = list(scrambled(rng, range(14)))
    for _ in range(25):
        wires = rng.sample(range(14), rng.randint(2, 7))
        ladder = tuple(gate("X", a, b) for a, b in pairwise(wires))
        phases = [gate("Rz", w, angles=(rng.random(),)) for w in (wires[-1], rng.choice(wires))]
        body += Within(ladder, tuple(phases)), gate(rng.choice(["H", "X", "SX"]), wires[0])
    agreed(14, body, precision)


def test_a_deep_circuit_stays_in_range_in_single_precision():
    layer = (*(gate("H", w) for w in range(6)), *(gate("T", w, (w + 1) % 6) for w in range(6)))
    state = Statevector(job_of(6, precision="single"))
    state.apply(layer * 400)
    assert np.abs(state.amplitudes() - evolve(basis_state(6), layer * 400)).max() < 1e-4


def mostly_classical(rng, width, length):
    def piece():
        a, b, c, d = rng.sample(range(width), 4)
        match rng.randrange(16):
            case 0:
                return [gate(rng.choice(["H", "SX"]), a)]
            case 1 | 2:
                return [gate(rng.choice(["X", "Y", "T", "S"]), a)]
            case 3 | 4 | 5:
                return [gate(rng.choice("XXXYZT"), *(a, b, c, d)[: rng.randint(2, 4)])]
            case 6:
                return [Gate(rng.choice(["SWAP", "iSWAP"]), (a, b), (c,) * rng.randrange(2))]
            case 7:
                return [gate("H", a), gate("H", b), gate("X", a, b), gate("H", a), gate("H", b)]
            case 8:
                return [gate("P", a, b, angles=(rng.random(),))]
            case 9 if length > 4:
                inner = mostly_classical(rng, width, 3)
                return [Within(inner, mostly_classical(rng, width, 1))]
            case 10 if length > 4:
                return [Repeat(rng.randint(3, 9), mostly_classical(rng, width, 4))]
        return rng.choice(list(TOFFOLIS.values()))(a, b, c)

    return tuple(op for _ in range(length) for op in piece())


@pytest.mark.parametrize("seed", range(150))
def test_mostly_classical_circuits(seed):
    rng = random.Random(seed)
    width = rng.randint(4, 10)
    spread = [gate("H", wire) for wire in rng.sample(range(width), rng.randint(1, width))]
    body = (*spread, *mostly_classical(rng, width, rng.randint(1, 20)))
    agreed(width, tuple(gates(body)) if seed % 3 == 0 else body, rng.choice(list(TOLERANCES)))


@pytest.mark.parametrize("seed", range(60))
def test_collapses_between_blocks(seed):
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    ours, plain = Statevector(job_of(7)), ReferenceState(job_of(7))
    for _ in range(5):
        spread = tuple(gate("H", wire) for wire in rng.sample(range(7), 2))
        body = spread + (mostly_classical(rng, 7, 4) if seed % 2 else random_body(rng, range(7), 9))
        wires = tuple(rng.sample(range(7), rng.randint(1, 3)))
        for state in (ours, plain):
            state.apply(body)
        found, expected = (state.likeliest(wires, 8).merged() for state in (ours, plain))
        assert found.strings() == expected.strings()
        assert found.weights == pytest.approx(expected.weights)
        values = plain.sample(wires, 1, draws).bits()[0].tolist()
        ours = ours.copy()
        for state in (ours, plain):
            state.collapse(wires, values)
        assert np.abs(ours.amplitudes() - plain.amplitudes).max() < 1e-10


@pytest.mark.parametrize("modifier", [Adjoint, lambda body: Controlled((5,), body)])
def test_repeats_under_modifiers(modifier):
    rng = random.Random(1)
    before, inner, after = (random_body(rng, range(5), 12) for _ in range(3))
    agreed(6, (*scrambled(rng, range(6)), modifier((*before, Repeat(20, inner), *after))))


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("angle", [math.pi, 1.1])
def test_reflections_of_a_state_that_is_not_uniform(angle, precision):
    data = range(7)
    marking = Within((gate("X", 0, 1, 7), gate("X", 2, 3, 7)), (gate("P", 7, angles=(angle,)),))
    body = (*scrambled(random.Random(2), data), Repeat(9, (marking, *diffusion(data))))
    assert agreed(8, body, precision).axes == 7


@pytest.mark.parametrize("seed", range(30))
def test_permutations_that_leave_axes_adrift(seed):
    rng = random.Random(seed)
    width = rng.randint(6, 11)

    def shuffle():
        return [gate("X", *rng.sample(range(width), rng.randint(2, 3))) for _ in range(40)]

    body = (*scrambled(rng, range(5)), *shuffle(), gate("T", 1), gate("H", 2), *shuffle())
    agreed(width, (*body, Repeat(4, (*shuffle(), gate("H", 0)))), rng.choice(list(TOLERANCES)))


def test_a_reversible_circuit_of_any_width_keeps_the_axes_of_its_input():
    rng = random.Random(0)
    logic = [gate("X", *rng.sample(range(200), rng.randint(2, 3))) for _ in range(5000)]
    expected = []
    for x in range(64):
        for step in logic:
            x ^= all(x >> control & 1 for control in step.controls) << step.targets[0]
        expected.append(format(x, "0200b")[::-1])
    state = Statevector(job_of(200))
    state.apply((*(gate("H", wire) for wire in range(6)), *logic))
    assert state.axes == 6
    assert sorted(state.likeliest(tuple(range(200)), 100).strings()) == sorted(expected)


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("shots", [20_000, 10**9])
def test_shots_of_a_large_state_follow_its_marginals(shots, precision):
    rng = random.Random(5)
    lone = gate("Ry", 18, angles=(1.0,)), gate("X", 19)
    body = (*scrambled(rng, range(17)), gate("H", 16), gate("X", 3, 16, 17), *lone)
    wires = (18, 0, 17, 16, 19, 9)
    ours, plain = Statevector(job_of(20, precision=precision)), ReferenceState(job_of(20))
    for state in (ours, plain):
        state.apply(body)
    drawn = ours.sample(wires, shots, np.random.default_rng(1)).merged()
    exact = plain.likeliest(wires, 64)
    counts = dict(zip(drawn.strings(), drawn.weights.tolist(), strict=True))
    assert_distributed(counts, dict(zip(exact.strings(), exact.weights, strict=True)))
    likeliest = [state.likeliest(tuple(range(20)), 50) for state in (ours, plain)]
    assert sorted(likeliest[0].strings()) == sorted(likeliest[1].strings())


def one_round(rng, width):
    """Dense, classical, or with wires that only turn, so that layouts recur after few or many."""
    turns = [gate(rng.choice(["X", "T", "H", "SX"]), w) for w in rng.sample(range(width), 2)]
    logic = [
        gate("X", *rng.sample(range(width), rng.randint(1, 3))) for _ in range(rng.randint(1, 9))
    ]
    pieces = [turns, logic, random_body(rng, range(width), 3), mostly_classical(rng, width, 2)]
    return tuple(op for piece in rng.sample(pieces, rng.randint(1, 2)) for op in piece)


@pytest.mark.parametrize("seed", range(60))
def test_long_repeats_agree_with_a_power_of_their_matrix(seed):
    rng = random.Random(seed)
    width = rng.randint(4, 7)
    start = tuple(gate(rng.choice("HX"), w) for w in rng.sample(range(width), rng.randrange(width)))
    start += scrambled(rng, range(rng.choice([0, 2, width])))
    count, inner = rng.choice([7, 40, 333, 1501]), one_round(rng, width)
    if seed % 4 == 0:
        count, inner = 35, (*inner, Repeat(rng.choice([3, 41]), one_round(rng, width)))
    end = random_body(rng, range(width), 3)
    state = Statevector(job_of(width))
    state.apply((*start, Repeat(count, inner), *end))
    rounds = np.linalg.matrix_power(unitary(inner, width), count)
    expected = evolve(rounds @ evolve(basis_state(width), start), end)
    assert np.abs(state.amplitudes() - expected).max() < 1e-9


@pytest.mark.parametrize("count", [50, 1003])
def test_short_rounds_on_a_larger_state_are_unrolled(count):
    inner = gate("Ry", 3, angles=(0.4,)), gate("T", 9), gate("X", 3, 9)
    agreed(10, (*scrambled(random.Random(0), range(10)), Repeat(count, inner)))


@pytest.mark.parametrize(
    "inner",
    [
        (gate("H", 0), gate("T", 0), gate("X", 0, 1)),
        (gate("X", 0), gate("T", 0), gate("X", 0, 1)),
        (gate("Ry", 0, angles=(0.1,)), gate("H", 1), gate("T", 1)),
    ],
)
def test_ninety_million_gates_on_a_few_qubits_are_not_taken_one_by_one(inner):
    count = 3 * 10**7 + 1
    result = nm.run(program_of(2, [Repeat(count, inner)]))
    expected = np.abs(np.linalg.matrix_power(unitary(inner, 2), count)[:, 0]) ** 2
    found = [result.probabilities.get(key, 0) for key in ("00", "10", "01", "11")]
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("shots", [3000, 200_000])
def test_many_lone_wires_are_drawn_together(shots):
    angles = np.linspace(0, math.pi, 100)
    turns = [gate("Ry", wire + 2, angles=(angle,)) for wire, angle in enumerate(angles.tolist())]
    program = measuring(102, [gate("H", 0), gate("X", 0, 1), *turns])
    counts = nm.run(program, shots, seed=1, backend="statevector").counts
    bits = np.frombuffer("".join(counts).encode(), np.uint8).reshape(-1, 102) - ord("0")
    assert (bits[:, 0] == bits[:, 1]).all()
    chances = [0.5, 0.5, *np.sin(angles / 2) ** 2]
    for ones, chance in zip(np.array([*counts.values()]) @ bits, chances, strict=True):
        assert_distributed({1: ones, 0: shots - ones}, {1: chance, 0: 1 - chance})


@pytest.mark.parametrize("most", [1, 5, 100, 5000])
def test_the_likeliest_states_of_lone_wires(most):
    rng = random.Random(most)
    body = (
        *scrambled(rng, range(3)),
        *(gate("Ry", w, angles=(rng.uniform(0, 3),)) for w in range(3, 11)),
    )
    found = agreed(11, body).likeliest(tuple(range(11)), most)
    exact = np.abs(evolve(basis_state(11), body)) ** 2
    order = np.argsort(-exact)[:most]
    assert found.strings() == [f"{index:011b}"[::-1] for index in order]
    assert found.weights == pytest.approx(exact[order])
