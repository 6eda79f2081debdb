"""Pairs of Qiskit circuits that are oracles of the same function, on the same qubits."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from qiskit import QuantumCircuit, synthesis, transpile

CLIFFORD_T = ["h", "s", "sdg", "t", "tdg", "x", "z", "cx"]
HARDWARE = ["rz", "sx", "cx"]


class Family(NamedTuple):
    """Inputs come first, then outputs, then clean scratch."""

    first: QuantumCircuit
    second: QuantumCircuit
    inputs: int
    outputs: int


def _padded(circuit: QuantumCircuit, width: int) -> QuantumCircuit:
    return QuantumCircuit(width).compose(circuit, range(circuit.num_qubits))


def _copying(block: QuantumCircuit, bits: int, results: range, width: int) -> QuantumCircuit:
    """Compute, copy and uncompute, with a block on two operands and then its own scratch."""
    scratch = 2 * bits + len(results)
    wires = [*range(2 * bits), *range(scratch, scratch + block.num_qubits - 2 * bits)]
    circuit = QuantumCircuit(width).compose(block, wires)
    for place, result in enumerate(results):
        circuit.cx(wires[result], 2 * bits + place)
    return circuit.compose(block.inverse(), wires)


def adders(qubits: int) -> Family:
    """The ripple-carry adders of Cuccaro and others, and of Vedral and others."""
    bits = qubits // 4
    blocks = synthesis.adder_ripple_c04(bits), synthesis.adder_ripple_v95(bits)
    total = range(bits, 2 * bits + 1)
    first, second = (_copying(block, bits, total, 4 * bits + 1) for block in blocks)
    return Family(first, second, 2 * bits, bits + 1)


def comparators(qubits: int) -> Family:
    """`x >= c` by carries, and as the carry out of an adder that has `-c` for one operand."""
    bits = (qubits - 2) // 2
    bound = Random(bits).getrandbits(bits) | 1
    first = _padded(synthesis.synth_integer_comparator_2s(bits, bound), 2 * bits + 3)
    operand = range(bits + 1, 2 * bits + 1)
    compute = QuantumCircuit(first.num_qubits)
    compute.x([wire for place, wire in enumerate(operand) if -bound >> place & 1])
    carry, helper = 2 * bits + 1, 2 * bits + 2
    compute.compose(
        synthesis.adder_ripple_c04(bits), [*operand, *range(bits), carry, helper], inplace=True
    )
    second = compute.copy()
    second.cx(carry, bits)
    return Family(first, second.compose(compute.inverse()), bits, 1)


def multi_controls(qubits: int) -> Family:
    """A chain of relative-phase Toffolis, and Khattar and Gidney's with one clean qubit."""
    controls = 2 * qubits // 3
    first = synthesis.synth_mcx_n_clean_m15(controls)
    second = _padded(synthesis.synth_mcx_1_clean_kg24(controls), first.num_qubits)
    return Family(_padded(first, first.num_qubits), second, controls, 1)


FAMILIES: dict[str, Callable[[int], Family]] = {
    "adder": adders,
    "comparator": comparators,
    "mcx": multi_controls,
}
AGAINST = "clifford+t", "rz,sx,cx", "other"


def pair(family: str, qubits: int, against: str) -> Family:
    found = FAMILIES[family](qubits)
    if against == "other":
        return found
    basis, level = (CLIFFORD_T, 1) if against == "clifford+t" else (HARDWARE, 2)
    settings = {"optimization_level": level, "qubits_initially_zero": False, "seed_transpiler": 1}
    return found._replace(second=transpile(found.first, basis_gates=basis, **settings))
