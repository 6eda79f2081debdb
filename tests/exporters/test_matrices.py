"""Every export, loaded by its framework, has the source's matrix entry by entry."""

import math
import random
import struct

import numpy as np
import pytest

import nm_core as nm
from nm_core.gates import GATES
from nm_core.ir import Entry, Gate, Module, Repeat, Routine
from nm_core.semantics.dense import unitary
from tests.support.circuits import random_body
from tests.support.frameworks import FORMATS, exported, load, matrix


def program_of(body, width):
    return nm.compile(Module(main=Entry("main", Routine("main", width, tuple(body)))))


def assert_same_matrix(body, width, format):
    actual = matrix(exported(program_of(body, width), format), format)
    np.testing.assert_allclose(actual, unitary(body, width), rtol=0, atol=1e-10)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("controls", [0, 1, 2, 3])
def test_every_gate(format, controls):
    rng = random.Random(controls)
    body = []
    for name, base in GATES.items():
        wires = rng.sample(range(controls + 2), controls + base.targets)
        angles = tuple(rng.uniform(-9, 9) for _ in range(base.angles))
        body.append(Gate(name, tuple(wires[controls:]), tuple(wires[:controls]), angles))
    assert_same_matrix(body, controls + 2, format)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("seed", range(8))
def test_random_programs(format, seed):
    assert_same_matrix(random_body(random.Random(seed), range(4), 8), 4, format)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ["X", "Z", "P"])
def test_zero_to_eight_controls(format, name):
    for controls in range(9):
        gate = Gate(name, (0,), tuple(range(1, controls + 1)), (0.7,) * (name == "P"))
        circuit = exported(program_of([gate], controls + 1), format)
        expected = np.eye(2 << controls, dtype=complex)
        expected[-2:, -2:] = {"X": [[0, 1], [1, 0]], "Z": np.diag([1, -1])}.get(
            name, np.diag([1, np.exp(0.7j)])
        )
        np.testing.assert_allclose(matrix(circuit, format), expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("format", FORMATS)
def test_idle_qubits_keep_their_places(format):
    assert_same_matrix([Gate("X", (3,)), Gate("S", (1,))], 5, format)
    assert_same_matrix([], 2, format)


@pytest.mark.parametrize("format", FORMATS)
def test_blocks_nest_deeper_than_python_allows(format):
    body = (Gate("T", (0,)),)
    for depth in range(40):
        body = (Repeat(1 + (depth % 20 == 0), body), Gate("H", (depth % 2,)))
    assert_same_matrix(body, 2, format)


@pytest.mark.parametrize("format", ["qasm3", "qiskit", "pennylane"])
def test_angles_read_back_bit_for_bit(format):
    rng = random.Random(1)
    angles = [1e-10, 5e-324, 1e300, 0.5, 2.0, -math.pi, 3 * math.pi / 4, math.pi / 2**40, 1 / 3]
    angles += [math.nextafter(math.pi / 2, 9), *(rng.uniform(-7, 7) for _ in range(20))]
    angles += [rng.randint(-99, 99) * math.pi / 2 ** rng.randrange(12) for _ in range(30)]
    circuit = exported(program_of([Gate("Rz", (0,), (), (a,)) for a in angles], 1), format)
    if format == "pennylane":
        found = circuit.get_parameters()
    else:
        found = [step.operation.params[0] for step in circuit.data]
    assert [struct.pack("d", a) for a in found] == [struct.pack("d", a) for a in angles]


def test_cirq_gets_the_angles_bit_for_bit():
    angles = [1e-10, 1 / 3, math.nextafter(math.pi / 2, 9), -3 * math.pi / 4]
    circuit = exported(program_of([Gate("Rz", (0,), (), (a,)) for a in angles], 1), "cirq")
    assert [op.gate._json_dict_()["rads"] for op in circuit.all_operations()] == angles


@pytest.mark.parametrize("seed", range(3))
def test_qasm_passes_the_reference_parser_and_reads_back_in_ours(seed):
    import openqasm3

    body = random_body(random.Random(seed), range(5), 12)
    text = nm.export(program_of(body, 5), "qasm3")
    openqasm3.parse(text)
    again = nm.compile(text)
    assert not again.diagnostics
    np.testing.assert_allclose(unitary(again.main.routine.body, 5), unitary(body, 5), atol=1e-10)


@pytest.mark.parametrize("format", FORMATS)
def test_a_basis_beyond_the_standard_gates_is_written_exactly(format):
    names = ["SXdg", "iSWAP", "RXX", "RYY", "RZZ", *["U"] * (format != "cirq")]
    body = [
        Gate(name, (1, 0)[: GATES[name].targets], (), (0.7, -1.9, 2.3)[: GATES[name].angles])
        for name in names
    ]
    result = nm.transpile(program_of(body, 2), names)
    assert result.counts == dict.fromkeys(map(str.lower, names), 1)
    actual = matrix(load(result.export(format), format), format)
    np.testing.assert_allclose(actual, unitary(body, 2), rtol=0, atol=1e-10)
