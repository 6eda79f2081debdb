import math
import random
from collections import Counter

import numpy as np
import pytest

import nm_core as nm
from nm_core.ir import (
    Apply,
    Assert,
    Bit,
    Call,
    Collect,
    Const,
    Err,
    Gate,
    If,
    Measure,
    Repeat,
    Reset,
    Routine,
    Rows,
    bit_string,
    unsigned,
)
from nm_core.running import batched, costs, deferral, driver
from nm_core.running.reference import ReferenceState
from nm_core.semantics.dense import apply_gate, basis_state
from nm_core.semantics.flatten import flatten
from nm_core.semantics.operators import evaluate
from tests.support.circuits import random_body, random_gate
from tests.support.running import assert_distributed, gate, measuring, program_of

BACKENDS = ["reference", "stabilizer", "statevector"]
BELL = (gate("H", 0), gate("X", 0, 1))


def exact_distribution(width, body, bits):
    """Follows both outcomes of every measurement as it comes, with nothing put off."""
    found = Counter()

    def follow(ops, state, values):
        for i, op in enumerate(ops):
            if isinstance(op, Gate):
                apply_gate(state, op)
            elif isinstance(op, If):
                arm = op.body if evaluate(op.condition, values) else op.otherwise
                return follow([*flatten(arm), *ops[i + 1 :]], state, values)
            elif len(op.wires) > 1:
                singles = [Measure((w,), (b,)) for w, b in zip(op.wires, op.bits, strict=True)]
                return follow([*singles, *ops[i + 1 :]], state, values)
            else:
                (wire,) = op.wires
                for value in (0, 1):
                    part, seen = state * (np.arange(len(state)) >> wire & 1 == value), [*values]
                    if isinstance(op, Measure):
                        seen[op.bits[0]] = value
                    elif value:
                        apply_gate(part, gate("X", wire))
                    if np.linalg.norm(part) > 1e-9:
                        follow(ops[i + 1 :], part, seen)
                return None
        found["".join(map(str, values))] += np.linalg.norm(state) ** 2
        return None

    follow(list(flatten(body)), basis_state(width), [0] * bits)
    return found


def dynamic_body(rng, length, clifford, paulis=False, depth=2):
    def some_gate():
        while not ((found := random_gate(rng, [0, 1, 2, 3])).is_clifford or not clifford):
            pass
        return found

    def arm():
        if paulis:
            return tuple(gate(rng.choice("XYZ"), rng.randrange(4)) for _ in range(rng.randrange(3)))
        return dynamic_body(rng, rng.randrange(3), clifford, depth=depth - 1)

    def operation():
        match rng.randrange(14):
            case 0 | 1:
                size = rng.choice([1, 1, 2])
                return Measure(tuple(rng.sample(range(4), size)), tuple(rng.sample(range(3), size)))
            case 2:
                return Reset((rng.randrange(4),))
            case 3 | 4 if depth:
                operator = rng.choice(["^", "=="] if paulis else ["^", "&", "=="])
                return If(Apply(operator, tuple(map(Bit, rng.sample(range(3), 2)))), arm(), arm())
            case 5 if depth and not paulis:
                routine = Routine(f"part{rng.getrandbits(40)}", 4, arm(), bit_count=3)
                return Call(routine, tuple(rng.sample(range(4), 4)), tuple(rng.sample(range(3), 3)))
            case 6 if depth:
                return Repeat(2, arm())
            case 7 | 8:
                return gate("H", rng.randrange(4))
        return some_gate()

    return tuple(operation() for _ in range(length))


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("route", [*BACKENDS, "stabilizer in bulk", "statevector in batches"])
def test_dynamic_circuits_follow_their_exact_distribution(route, seed, monkeypatch):
    backend, _, manner = route.partition(" in ")
    monkeypatch.setattr(costs, "batched", lambda job: 0 if manner == "batches" else math.inf)
    monkeypatch.setattr(batched, "_MOST_AMPLITUDES", 64)
    body = dynamic_body(random.Random(seed), 24, backend == "stabilizer", manner == "bulk")
    body += Measure((0,), (3,)), Measure((2,), (4,))
    program = program_of(4, body, 5, result=bit_string(range(5)))
    shots = 8000 if seed % 2 else 10**8
    counts = nm.run(program, shots, seed, backend).counts
    assert sum(counts.values()) == shots
    assert_distributed(counts, exact_distribution(4, body, 5))


def feed_forward(rng):
    """Each wire in turn is measured, and bits steer later ones. Some steps spoil that pattern."""
    body = list(random_body(rng, range(6), 12))
    for wire in range(4):
        body.append(Measure((wire,), (wire,)))
        for _ in range(2):
            read = [Bit(rng.randint(0, wire)) for _ in range(3)]
            inner = Apply(rng.choice(["^", "&", "|", "=="]), tuple(read[:2]))
            condition = Apply(rng.choice(["^", "&", "|", "!="]), (inner, read[2]))
            arms = (random_body(rng, range(wire + 1, 6), rng.randrange(3)) for _ in range(2))
            body.append(If(rng.choice([condition, inner, Apply("!", (read[0],))]), *arms))
        spoilers = [gate("H", wire), Reset((wire,)), gate("T", wire), Measure((5,), (0,))]
        body += [rng.choice(spoilers)] * (rng.random() < 0.2)
    return (*body, Measure((4, 5), (4, 5)))


@pytest.mark.parametrize("backend", ["reference", "statevector"])
@pytest.mark.parametrize("seed", range(20))
def test_branches_as_controls_follow_the_exact_distribution(seed, backend):
    body = feed_forward(random.Random(seed))
    counts = nm.run(
        program_of(6, body, 6, result=bit_string(range(6))), 10**8, seed, backend
    ).counts
    assert_distributed(counts, exact_distribution(6, body, 6))


def test_feed_forward_takes_one_history(monkeypatch):
    monkeypatch.delattr(ReferenceState, "collapse")
    monkeypatch.setattr(costs, "batched", lambda job: math.inf)
    counts = nm.run(teleportation(), 10**6, seed=1, backend="reference").counts
    assert_distributed(counts, {"0": math.cos(0.35) ** 2, "1": math.sin(0.35) ** 2})


def teleportation():
    prepare = gate("Ry", 0, angles=(0.7,))
    body = (
        *(prepare, gate("H", 1), gate("X", 1, 2), gate("X", 0, 1), gate("H", 0)),
        Measure((0, 1), (0, 1)),
        If(Bit(1), (gate("X", 2),)),
        If(Bit(0), (gate("Z", 2),)),
        Measure((2,), (2,)),
    )
    return program_of(3, body, 3, result=Bit(2))


def test_teleportation_of_a_million_shots_takes_four_branches(monkeypatch):
    monkeypatch.setattr(costs, "batched", lambda job: math.inf)
    monkeypatch.setattr(deferral, "_MOST_OPERATIONS", 0)
    copies = []
    original = ReferenceState.copy
    monkeypatch.setattr(ReferenceState, "copy", lambda self: copies.append(1) or original(self))
    counts = nm.run(teleportation(), 10**6, seed=1, backend="reference").counts
    assert_distributed(counts, {"0": math.cos(0.35) ** 2, "1": math.sin(0.35) ** 2})
    assert len(copies) == 3


@pytest.mark.parametrize("backend", ["reference", "statevector"])
def test_a_state_too_large_to_copy_is_built_again(backend, monkeypatch):
    monkeypatch.setattr(costs, "batched", lambda job: math.inf)
    programs = [
        program_of(4, dynamic_body(random.Random(seed), 30, False), 3, result=bit_string(range(3)))
        for seed in range(8)
    ]
    copied = [nm.run(program, seed=3, backend=backend).counts for program in programs]
    monkeypatch.setattr(driver, "_COPY_ALLOWANCE", -1)
    assert [nm.run(program, seed=3, backend=backend).counts for program in programs] == copied


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_seed_repeats_and_its_neighbour_shares_no_shots(backend):
    program = measuring(16, [gate("H", wire) for wire in range(16)])
    first, again, other = (nm.run(program, 50, s, backend, keep_rows=True) for s in (1, 1, 2))
    assert first == again
    assert len(set(first.rows) & set(other.rows)) <= 1
    assert Counter(first.rows) == first.counts


def test_a_drawn_seed_is_reported():
    program = measuring(8, [gate("H", wire) for wire in range(8)])
    first = nm.run(program)
    assert nm.run(program, seed=first.seed) == first
    assert nm.run(program).seed != first.seed


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_billion_shots_need_no_array_of_shots(backend):
    assert_distributed(nm.run(measuring(2, BELL), 10**9, 1, backend).counts, {"00": 0.5, "11": 0.5})


@pytest.mark.parametrize("backend", BACKENDS)
def test_without_a_result_the_key_is_what_the_shot_measured(backend):
    body = (*BELL, Measure((0,), (1,)), If(Bit(1), (gate("X", 1), Measure((1,), (0,)))))
    assert_distributed(nm.run(program_of(2, body, 3), seed=1, backend=backend).counts, KEYS)


KEYS = {"0": 0.5, "01": 0.5}


def test_results_of_every_type_key_the_counts():
    def keys(result):
        program = program_of(2, (*BELL, Measure((0, 1), (0, 2))), 3, result=result)
        return set(nm.run(program, seed=1).counts)

    assert keys(bit_string([2, 1, 0, 0])) == {"0000", "1011"}
    assert keys(unsigned([0, 1, 2])) == {"0", "5"}
    assert keys(Apply("==", (Bit(0), Bit(2)))) == {"true"}
    assert keys(Apply("select", (Bit(0), Const(Err("odd")), Const(7)))) == {"err:odd", "7"}
    assert keys(Const("10")) == {"10"}
    assert keys(bit_string([])) == {""}


def test_shots_come_from_the_caller_then_the_program():
    program = program_of(2, (*BELL, Measure((0,), (0,))), 1, shots=77)
    assert sum(nm.run(program).counts.values()) == 77
    assert sum(nm.run(program, shots=5).counts.values()) == 5
    assert nm.run(measuring(2, BELL)).shots == 1024


@pytest.mark.parametrize("backend", BACKENDS)
def test_collect_keeps_shuffled_rows_and_evaluates_once(backend):
    collect = Collect(400, bit_string([0, 1]))
    body = (*BELL, Measure((0, 1), (0, 1)))
    program = program_of(2, body, 2, collect=collect, result=Apply("gf2_rank", (Rows(),)))
    result = nm.run(program, shots=3, seed=1, backend=backend)
    assert result.counts == {"1": 1}
    assert_distributed(Counter(result.rows), {"00": 0.5, "11": 0.5})
    changes = sum(a != b for a, b in zip(result.rows, result.rows[1:], strict=False))
    assert (len(result.rows), 150 < changes < 250) == (400, True)
    unkeyed = nm.run(program_of(2, body, 2, collect=collect), seed=1, backend=backend)
    assert unkeyed.counts == Counter(unkeyed.rows)


def refusal(program, **arguments):
    with pytest.raises(nm.CompileError) as caught:
        nm.run(program, **arguments)
    return caught.value.diagnostics[0]


SPAN = nm.Span(nm.Source("assert it;"), 0, 6)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_failed_assertion_gives_its_place_seed_and_bits(backend):
    def program(condition):
        return program_of(2, (*BELL, Measure((0, 1), (0, 1)), Assert(condition, SPAN)), 2)

    assert nm.run(program(Apply("==", (Bit(0), Bit(1)))), backend=backend).shots == 1024
    failure = refusal(program(Apply("!", (Bit(0),))), seed=9, backend=backend)
    assert (failure.code, failure.span) == ("NM-EXEC-002", SPAN)
    assert failure.data == {"seed": 9, "bits": "11"}


@pytest.mark.parametrize("backend", BACKENDS)
def test_an_assertion_sees_a_bit_before_it_is_overwritten(backend):
    def program(condition):
        measure = Measure((0,), (0,))
        return program_of(1, (measure, Assert(condition), gate("X", 0), measure), 1, result=Bit(0))

    assert nm.run(program(Apply("!", (Bit(0),))), backend=backend).counts == {"1": 1024}
    assert refusal(program(Bit(0)), backend=backend).code == "NM-EXEC-002"


def test_checks_and_indices_of_rows():
    def program(**fields):
        return program_of(1, (Measure((0,), (0,)),), 1, collect=Collect(3, Bit(0)), **fields)

    assert refusal(program(result=Apply("index", (Rows(), Const(3))))).code == "NM-EXEC-003"
    assert nm.run(program(result=Apply("index", (Rows(), Const(2))))).counts == {"0": 1}
    failure = refusal(program(checks=((Apply("gf2_rank", (Rows(),)), SPAN),)))
    assert (failure.code, failure.span) == ("NM-EXEC-002", SPAN)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        *(({"shots": shots}, "004") for shots in (0, -1, 10**9 + 1, 2.5, "7", True)),
        ({"seed": "x"}, "005"),
        ({"precision": "half"}, "006"),
        ({"backend_options": {"method": "mps"}}, "007"),
    ],
)
def test_bad_arguments_are_diagnosed(arguments, code):
    assert refusal(measuring(2, BELL), **arguments).code == f"NM-EXEC-{code}"


def test_a_result_too_large_for_memory_is_refused_before_it_is_built():
    program = measuring(200, [gate("H", wire) for wire in range(200)])
    assert refusal(program, shots=10**9).code == "NM-EXEC-008"


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_program_that_measures_nothing_gives_probabilities(backend):
    pure = nm.run(program_of(3, (*BELL, gate("X", 2))), backend=backend)
    assert pure.probabilities == pytest.approx({"001": 0.5, "111": 0.5})
    assert (pure.counts, pure.truncated) == ({}, False)
    mixed = nm.run(program_of(2, (*BELL, Reset((0,)), gate("H", 1))), backend=backend)
    assert mixed.probabilities == pytest.approx({"00": 0.5, "01": 0.5})
    wide = nm.run(program_of(13, [gate("H", wire) for wire in range(13)]), backend=backend)
    assert (len(wide.probabilities), wide.truncated) == (4096, True)
    assert list(wide.probabilities.values()) == pytest.approx([2**-13] * 4096)


def test_too_many_histories_of_resets_are_refused():
    body = [Repeat(11, (gate("H", 0), Reset((0,))))]
    assert refusal(program_of(1, body)).code == "NM-EXEC-009"
