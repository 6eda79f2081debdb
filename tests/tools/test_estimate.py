import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit import Gate as OpaqueGate

import nm_core as nm
from nm_core.semantics.flatten import gates
from nm_passes.estimating import estimate
from nm_passes.estimating.counts import COUNTED_BASIS
from tests.support.cli import nm_cli
from tests.support.nested import nested_program
from tests.support.programs import in_main

RANDOM = st.randoms(use_true_random=True)


def cost(source, routine=None):
    return estimate(nm.compile(source, experimental=True), routine).total


def test_the_totals_are_top_level_keys_and_each_routine_has_the_same(tmp_path):
    (file := tmp_path / "a.nm").write_text(
        "circuit step(q: QReg<3>) { CCNOT(q[0], q[1], q[2]); T(q[0]); CZ(q[0], q[1]); }\n"
        "fn main() { let q = qreg[4]; repeat 5 { step(q[0..2]); } Rz(q[3], 0.3); Tdg(q[3]); }"
    )
    report = nm_cli("estimate", file, "--json").json
    keys = ("qubits", "gates", "toffoliCount", "tCount", "rotationCount", "twoQubitCount", "depth")
    assert [report[key] for key in keys] == [4, 17, 5, 41, 1, 5, 15]
    step = report["routines"][1]
    assert [step[key] for key in ("name", "calls", *keys)] == ["step", 5, 3, 3, 1, 8, 0, 1, 3]
    assert nm_cli("estimate", file, "--routine", "step", "--json").json["tCount"] == 8
    assert nm_cli("estimate", file, "--routine", "stop", "--json").codes == ["NM-TOOL-004"]
    rows = [line.split() for line in nm_cli("estimate", file).stdout.splitlines()]
    assert rows[1] == ["main", "1", "4", "17", "5", "41", "1", "5", "0", "15"]


@given(RANDOM)
def test_the_counts_are_those_of_the_lowered_circuit(random):
    program = nm.compile(nested_program(random, most_repeats=2), experimental=True)
    circuit, _ = program.derive("circuit", target=COUNTED_BASIS)
    widths, eighths = [], []
    for gate in gates(circuit.main.routine.body):
        widths.append(len(gate.targets) + len(gate.controls))
        if widths[-1] == 1:
            eighths += [1] * (gate.name in ("T", "Tdg")) + [a / math.pi * 4 for a in gate.angles]
    whole = [round(count) for count in eighths if abs(count - round(count)) < 1e-9]
    total = estimate(program).total
    assert (total.toffoli_count, total.two_qubit_count) == (widths.count(3), widths.count(2))
    assert total.t_count == 7 * widths.count(3) + sum(count % 2 for count in whole)
    assert total.rotation_count == len(eighths) - len(whole)


@given(RANDOM)
def test_the_depth_is_qiskits_of_the_expanded_circuit(random):
    program = nm.compile(nested_program(random, most_repeats=12), experimental=True)
    main = program.main.routine
    circuit = QuantumCircuit(main.width)
    for gate in gates(main.body):
        if wires := gate.controls + gate.targets:
            circuit.append(OpaqueGate("g", len(wires), []), wires, copy=False)
    assert estimate(program).total.depth == circuit.depth()


@pytest.mark.parametrize("controls", [3, 4, 9, 200])
def test_many_controls_take_4k_minus_8_toffolis_with_a_qubit_to_borrow(controls):
    body = f"let q = qreg[{controls + 2}]; ctrl(q[1..{controls}]) @ X(q[0]);"
    assert cost(in_main(body)).toffoli_count == 4 * controls - 8


def test_a_hundred_million_gates_in_a_repeat():
    body = (
        "let q = qreg[4]; repeat 25000000 { CCNOT(q[0], q[1], q[2]); T(q[2]); H(q[2]); X(q[3]); }"
    )
    total = cost(in_main(body))
    assert (total.gates, total.t_count, total.depth) == (10**8, 2 * 10**8, 75_000_000)


def test_doubling_calls_whose_wires_drift_apart():
    first = "circuit c0(q: QReg<3>) { CNOT(q[0], q[1]); T(q[1]); H(q[2]); }"
    others = [f"circuit c{i + 1}(q: QReg<3>) {{ c{i}(q); inv @ c{i}(q); }}" for i in range(24)]
    total = cost(in_main("let q = qreg[3]; c24(q);", "\n".join([first, *others])))
    assert (total.gates, total.t_count, total.depth) == (3 << 24, 1 << 24, 2 << 24)


def test_a_branch_waits_for_its_measurement_and_a_barrier_for_its_wires():
    body = "let q = qreg[2]; H(q[0]); if measure(q[0]) == 1 { X(q[1]); } else { T(q[1]); }"
    total = cost(in_main(body))
    assert (total.depth, total.measurements, total.t_count) == (4, 1, 1)
    assert cost(in_main("let q = qreg[2]; H(q[0]); barrier(q); H(q[1]);")).depth == 2


def test_a_file_of_one_oracle_is_costed_as_that_oracle():
    total = cost("xor_oracle f(x: QReg<2>, y: QReg<1>) { CCNOT(x[0], x[1], y[0]); }")
    assert (total.name, total.qubits, total.t_count) == ("f", 3, 7)
