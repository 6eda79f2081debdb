import math
import random

import numpy as np
import pytest

from nm_core import CompileError, Target
from nm_core.exporting.transpiling import basis_target
from nm_core.gates import GATES
from nm_core.ir import Adjoint, Barrier, Call, Controlled, Entry, Gate, Module, Repeat, Routine
from nm_core.plugins.exporter import STRICT_OPENQASM
from nm_core.semantics.dense import unitary
from nm_core.semantics.flatten import gates
from nm_passes.lower import lower
from tests.support.circuits import random_body

BASES = ["rz,sx,cx", "rz,sx,x,cz", "rx,ry,cx", "u,cx", "p,h,cx,ccx", "rz,ry,cz", "rx,rz,cx,ccz"]
TOFFOLIS = Target(name="toffolis", gates={"X": 2, "H": 0, "Rz": 0, "P": 0})


def lowered(body, width, target):
    target = basis_target(target) if isinstance(target, str) else target
    routine = lower(Module(main=Entry("main", Routine("main", width, tuple(body)))), target)
    assert routine.main.routine.width == width
    flat = list(gates(routine.main.routine.body))
    assert all(target.allows(gate.name, len(gate.controls)) for gate in flat)
    return flat


def assert_exact(body, width, target):
    actual = unitary(lowered(body, width, target), width)
    np.testing.assert_allclose(actual, unitary(body, width), rtol=0, atol=1e-12)


def controlled(name, controls, angles=(0.7, -1.9, 2.3)):
    base = GATES[name]
    targets = tuple(range(controls, controls + base.targets))
    return Gate(name, targets, tuple(range(controls)), angles[: base.angles])


def mcx(controls):
    return controlled("X", controls)


@pytest.mark.parametrize("target", [*BASES, STRICT_OPENQASM], ids=[*BASES, "qasm3"])
def test_every_gate_under_controls_is_exact(target):
    for name, base in GATES.items():
        for controls in range(4 if target in ("rz,sx,cx", STRICT_OPENQASM) else 3):
            for idle in {0, controls > 2}:
                assert_exact([controlled(name, controls)], controls + base.targets + idle, target)


@pytest.mark.parametrize("seed", range(16))
def test_random_programs_are_exact(seed):
    body = random_body(random.Random(seed), range(4), 8)
    assert_exact(body, 4, [*BASES, STRICT_OPENQASM][seed % 8])


@pytest.mark.parametrize("name", ["X", "Z", "P", "Rx", "Ry", "Rz", "U"])
@pytest.mark.parametrize(("basis", "idle"), [("p,h,cx", 0), ("p,h,cx", 1), ("p,h,cx,ccx", 0)])
def test_many_controls_are_exact_in_every_state_of_the_idle_qubit(name, basis, idle):
    from nm_core.semantics.dense import evolve

    for controls in (*range(10), *[14] * (name == "P" and not idle)):
        width = controls + 1 + idle
        state = np.random.default_rng(controls).normal(size=(1 << width, 2)) @ [1, 1j]
        body = [controlled(name, controls)]
        actual = evolve(state.copy(), lowered(body, width, basis))
        np.testing.assert_allclose(actual, evolve(state, body), rtol=0, atol=1e-11)


@pytest.mark.parametrize("controls", [3, 4, 9, 50, 400])
def test_a_borrowed_qubit_makes_the_cost_linear(controls):
    flat = lowered([mcx(controls)], controls + 2, TOFFOLIS)
    assert sum(len(gate.controls) == 2 for gate in flat) == 4 * controls - 8


@pytest.mark.parametrize("controls", [3, 10, 40, 400])
def test_without_one_the_cost_is_linear_too(controls):
    flat = lowered([mcx(controls)], controls + 1, "rz,sx,cx")
    assert sum(bool(gate.controls) for gate in flat) <= 27 * controls


@pytest.mark.parametrize(
    ("name", "library_name"),
    [("X", "XGate"), ("P", "PhaseGate"), ("Ry", "RYGate"), ("Rz", "RZGate"), ("U", "UGate")],
)
@pytest.mark.parametrize("controls", [2, 3, 6, 12])
def test_no_more_cnots_than_qiskit_takes(name, library_name, controls):
    from qiskit import QuantumCircuit, transpile
    from qiskit.circuit import library

    gate, circuit = controlled(name, controls), QuantumCircuit(controls + 1)
    base = getattr(library, library_name)(*gate.angles)
    circuit.append(base.control(controls, annotated=False), circuit.qubits)
    theirs = transpile(circuit, basis_gates=["rz", "sx", "cx"], qubits_initially_zero=False)
    flat = lowered([gate], controls + 1, "rz,sx,cx")
    assert sum(bool(gate.controls) for gate in flat) <= theirs.count_ops()["cx"]


@pytest.mark.parametrize("controls", [6, 13, 14, 29, 30, 61, 62, 200])
def test_a_wide_phase_falls_on_all_ones_alone(controls):
    # Beyond a dense state: these gates take each basis state to one, and that is followed.
    target = Target(name="", gates={"X": 2, "Rz": 0, "P": 5})
    flat, draw = lowered([controlled("P", controls)], controls + 1, target), random.Random(controls)
    for zeros in [(), *((wire,) for wire in range(0, controls + 1, 1 + controls // 16))] + [
        draw.sample(range(controls + 1), count) for count in (2, 2, 3, 3, 5, controls // 2)
    ]:
        start = [int(wire not in zeros) for wire in range(controls + 1)]
        state, amplitude = list(start), 1
        for gate in flat:
            if all(state[wire] for wire in gate.controls):
                (wire,), matrix = gate.targets, gate.matrix
                before, state[wire] = state[wire], state[wire] ^ (gate.name == "X")
                amplitude *= matrix[state[wire]][before]
        assert state == start
        assert amplitude == pytest.approx(1 if zeros else np.exp(0.7j), abs=1e-12)


@pytest.mark.parametrize("target", [TOFFOLIS, "rz,sx,cx"], ids=["ccx", "cx"])
@pytest.mark.parametrize("idle", [0, 1, 5, 9, 40])
def test_the_cost_behind_calls_is_the_cost_inline(idle, target):
    inner = Routine("inner", 10, (mcx(9),))
    outer = Routine("outer", 10, (Adjoint((Call(inner, tuple(range(10))),)),))
    behind = Controlled((10, 11), (Call(outer, tuple(range(10))),))
    width = 12 + idle
    assert len(lowered([behind], width, target)) == len(lowered([mcx(11)], width, target))


def test_a_call_borrows_its_callers_qubit_in_any_state():
    inner = Routine("inner", 4, (mcx(3),))
    assert_exact([Call(inner, (4, 0, 1, 3)), Call(inner, (1, 2, 3, 4))], 5, TOFFOLIS)


@pytest.mark.parametrize("controls", [4, 5, 6])
def test_with_enough_idle_qubits_a_not_is_cheaper_still(controls):
    from nm_core.semantics.dense import evolve

    width = 2 * controls - 1
    # The callee has one of them idle, and its callers have the rest.
    inner = Routine("inner", controls + 2, (mcx(controls),))
    outer = Routine("outer", controls + 3, (Call(inner, tuple(range(1, controls + 3))),))
    body = [Call(outer, tuple(random.Random(controls).sample(range(width), controls + 3)))]
    state = np.random.default_rng(controls).normal(size=(1 << width, 2)) @ [1, 1j]
    unsimplified = Target(name="", gates={"X": 1, "H": 0, "P": 0})
    for flat in (lowered(body, width, unsimplified), lowered(body, width, "clifford+t")):
        actual = evolve(state.copy(), flat)
        np.testing.assert_allclose(actual, evolve(state.copy(), body), rtol=0, atol=1e-11)
    assert sum(bool(gate.controls) for gate in flat) == 8 * controls - 10


def test_deep_calls_and_long_repeats_stay_a_small_tree():
    routine = Routine("leaf", 2, (Gate("RZZ", (0, 1), (), (0.5,)),))
    for depth in range(1500):
        routine = Routine(f"level{depth}", 2, (Call(routine, (1, 0)),))
    main = Routine("main", 2, (Repeat(10**7, (Call(routine, (0, 1)),)),))
    circuit = lower(Module(main=Entry("main", main)), STRICT_OPENQASM)
    assert len(circuit.routines) == 1502
    assert circuit.main.routine.budget.gates == 3 * 10**7


@pytest.mark.parametrize(
    ("name", "controls", "angle"),
    [
        *[(name, 3, 0) for name in ("X", "Y", "Z", "H", "SWAP")],
        *[(name, 1, 0) for name in ("S", "SX", "SXdg", "iSWAP", "iSWAPdg")],
        *[(name, 0, 3 * math.pi / 4) for name in ("Rx", "Ry", "Rz", "P", "RYY", "U")],
        ("Rz", 3, math.pi / 2),
        ("Ry", 4, math.pi),
        ("U", 2, 0),
        ("GPhase", 0, 0.3),
    ],
)
def test_clifford_and_t_is_exact_where_it_can_be(name, controls, angle):
    gate = controlled(name, controls, (angle,) * 3)
    assert_exact([gate], controls + GATES[name].targets + 1, "clifford+t")


@pytest.mark.parametrize(
    ("gate", "width", "basis", "code", "named"),
    [
        (controlled("Rz", 0), 1, "clifford+t", "NM-EXPORT-001", "Rz(0.7)"),
        (controlled("P", 0, (1e-17,)), 1, "clifford+t", "NM-EXPORT-001", "P(1e-17)"),
        (controlled("T", 1), 3, "clifford+t", "NM-EXPORT-001", "ctrl(1) @ T"),
        (mcx(1), 2, "rz,sx", "NM-EXPORT-001", "CNOT"),
        (mcx(3), 4, "clifford+t", "NM-EXPORT-002", "ctrl(3) @ X"),
        (mcx(60_000), 60_001, "rz,sx,cx", "NM-EXPORT-003", "50,000 controls"),
    ],
)
def test_what_cannot_be_lowered_is_named(gate, width, basis, code, named):
    with pytest.raises(CompileError) as refusal:
        lowered([gate], width, basis)
    assert refusal.value.diagnostics[0].code == code
    assert named in refusal.value.diagnostics[0].message


def rz(angle, wire=0):
    return Gate("Rz", (wire,), (), (angle,))


def test_inverses_cancel_through_calls_and_across_other_qubits():
    block = Routine("block", 4, random_body(random.Random(5), range(4), 12))
    call = Call(block, (0, 1, 2, 3))
    assert lowered([call, rz(0.5, 4), Adjoint((call,))], 5, "rz,sx,cx") == [rz(0.5, 4)]


def test_rotations_merge():
    assert lowered([rz(0.25), rz(0.5)], 1, "rz,sx,cx") == [rz(0.75)]
    assert lowered([rz(0.1), rz(0.2), rz(-0.3)], 1, "clifford+t") == []
    assert lowered([Gate("T", (0,))] * 2, 1, "clifford+t") == [Gate("S", (0,))]


@pytest.mark.parametrize("angles", [(1e-20, 1e-20), (1e9, 0.5), (math.pi, math.pi), (-7.0, 40.0)])
def test_merging_loses_neither_tiny_nor_huge_angles(angles):
    flat = lowered([rz(angle) for angle in angles], 1, "rz,sx,cx")
    expected = unitary([rz(angle) for angle in angles], 1)
    np.testing.assert_allclose(unitary(flat, 1).imag, expected.imag, rtol=1e-9, atol=1e-15)
    assert len(flat) == 1


def test_nothing_cancels_across_a_barrier_or_a_shared_qubit():
    assert len(lowered([rz(0.5), Barrier((0,)), rz(-0.5)], 1, "rz,sx,cx")) == 2
    assert len(lowered([rz(0.5), Gate("X", (0,), (1,)), rz(-0.5)], 2, "rz,sx,cx")) == 3
    assert len(lowered([Gate("X", (0,), (1,)), Gate("X", (1,), (0,))], 2, "rz,sx,cx")) == 2
