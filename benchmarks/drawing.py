"""The time to draw a circuit that is already built, beside Qiskit's text and Cirq's text and SVG.

Run: python benchmarks/drawing.py
"""

import random
from collections.abc import Iterator
from functools import partial

import cirq
from cirq.contrib.svg import circuit_to_svg
from harness import best_time, print_machine, print_table
from qiskit import QuantumCircuit

import nm_core as nm
from nm_passes.drawing import draw_svg, draw_text

# By the number of qubits: a gate's name in N/M and in Qiskit, and the gate in Cirq.
GATES = {1: ("H", "h", cirq.H), 2: ("CNOT", "cx", cirq.CNOT), 3: ("CCNOT", "ccx", cirq.CCNOT)}
Gates = list[list[int]]


def circuits() -> Iterator[tuple[str, int, Gates]]:
    draw = random.Random(0)
    yield "GHZ", 3, [[0], [0, 1], [1, 2]]
    yield "GHZ", 100, [[0], *([n, n + 1] for n in range(99))]
    for width, count in (8, 200), (30, 1000):
        yield "random", width, [draw.sample(range(width), draw.randint(1, 3)) for _ in range(count)]


def row(title: str, width: int, gates: Gates) -> tuple[str, ...]:
    theirs, lines, qubits = QuantumCircuit(width), [], cirq.LineQubit.range(width)
    for wires in gates:
        ours, method, _ = GATES[len(wires)]
        getattr(theirs, method)(*wires)
        lines.append(f"{ours}({', '.join(f'q[{wire}]' for wire in wires)});")
    third = cirq.Circuit(GATES[len(wires)][2](*(qubits[w] for w in wires)) for wires in gates)
    main = nm.compile(f"fn main() {{ let q = qreg[{width}]; {' '.join(lines)} }}").main.routine
    text, qiskit, cirq_text, svg, cirq_svg = (
        1000 * best_time(work)
        for work in (
            partial(draw_text, main, limit=len(gates)),
            lambda: theirs.draw("text", fold=100).single_string(),
            third.to_text_diagram,
            partial(draw_svg, main, limit=len(gates)),
            partial(circuit_to_svg, third),
        )
    )
    return (
        f"{title}, {width} qubits, {len(gates):,} gates",
        *(f"{time:,.2f}" for time in (text, qiskit, cirq_text)),
        f"{min(qiskit, cirq_text) / text:.1f}",
        *(f"{time:,.2f}" for time in (svg, cirq_svg)),
        f"{cirq_svg / svg:.1f}",
    )


if __name__ == "__main__":
    print_machine()
    print_table(
        ("drawing", "text, ms", "Qiskit", "Cirq", "ratio", "SVG, ms", "Cirq", "ratio"),
        (row(*circuit) for circuit in circuits()),
    )
