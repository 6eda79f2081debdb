import random

import numpy as np
import pytest
from msgspec.structs import replace

from nm_core import ir
from nm_core.ir import Adjoint, Call, Controlled, Gate, Repeat, Routine, Within
from nm_core.semantics.dense import unitary
from nm_core.semantics.flatten import flatten, gates
from tests.support.circuits import random_body

X = Gate("X", (0,))


@pytest.mark.parametrize("seed", range(25))
def test_modifiers_mean_what_linear_algebra_says(seed):
    rng = random.Random(seed)
    first, second = (random_body(rng, range(3), 6) for _ in range(2))
    a, b = unitary(first, 3), unitary(second, 3)
    controlled = np.block([[np.eye(8), np.zeros((8, 8))], [np.zeros((8, 8)), a]])
    assert np.allclose(unitary([Adjoint(first)], 3), a.conj().T)
    assert np.allclose(unitary([Repeat(3, first)], 3), a @ a @ a)
    assert np.allclose(unitary([Within(first, second)], 3), a.conj().T @ b @ a)
    assert np.allclose(unitary([Controlled((3,), first)], 4), controlled)
    assert ir.budget_of(first).gates == len(list(gates(first)))


def test_a_call_moves_wires_bits_and_conditions():
    branch = ir.If(ir.Bit(0), (X,))
    callee = Routine("f", 2, (ir.Measure((1,), (0,)), branch), bit_count=1)
    measure, moved = flatten([Call(callee, (5, 3), (7,))])
    assert measure == ir.Measure((3,), (7,))
    assert moved.condition == ir.Bit(7)
    assert list(flatten(moved.body)) == [Gate("X", (5,))]


def test_deep_and_doubling_calls_are_counted_on_the_tree():
    routine = Routine("f0", 1, (X,))
    for level in range(1, 3000):
        routine = Routine(f"f{level}", 1, (Call(routine, (0,)),) * 2)
    assert routine.budget.gates == 2**2999
    assert len(routine.digest) == 64
    assert next(gates(routine.body)) == X


def test_the_digest_follows_callees_and_ignores_names():
    def caller(name, *body):
        return Routine(name, 1, (Call(Routine(name + "'", 1, body), (0,)),))

    assert caller("a", X).digest == caller("b", X).digest
    assert caller("a", X).digest != caller("a", Gate("Y", (0,))).digest
    assert caller("a", Adjoint((X,)), X).digest != caller("a", Adjoint((X, X))).digest
    original = caller("a", X)
    assert original.digest != replace(original, body=()).digest


def test_a_rewrite_relinks_callers_and_shares_the_rest():
    changed, kept = (
        Routine("changed", 1, (Repeat(2, (X,)),)),
        Routine("kept", 1, (Gate("H", (0,)),)),
    )
    main = Routine("main", 1, (Call(changed, (0,)), Call(kept, (0,))))
    module = ir.Module(main=ir.Entry("main", main))
    assert ir.map_routines(module, lambda r: ir.map_operations(r.body, lambda op: None)) is module

    def without_x(routine):
        return ir.map_operations(routine.body, lambda op: () if op == X else None)

    body = ir.map_routines(module, without_x).main.routine.body
    assert [gate.name for gate in gates(body)] == ["H"]
    assert body[1] is main.body[1]
