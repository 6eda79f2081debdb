"""Gates a second through `nm.compile`, from OpenQASM text and from each framework's circuit.

python benchmarks/qasm_parsing.py [shapes] [written] [peers] [sizes] [objects]
"""

import random
import sys
from functools import partial

from harness import best_time, print_machine, print_table

import nm_core as nm

GATES = 100_000
QUBITS = 200
TARGET = 100_000
TWO = f'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[{QUBITS}];\ncreg c[{QUBITS}];\n'
THREE = f'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[{QUBITS}] q;\nbit[{QUBITS}] c;\n'

MIX = ("h q[{a}];", "cx q[{a}], q[{b}];", "rz({angle}) q[{a}];")
SHAPES = {
    "h, cx, rz in version 2": (TWO, MIX),
    "h, cx, rz in version 3": (THREE, MIX),
    "`u3(pi*…)` and cx, as Cirq writes": (
        TWO,
        ("u3(pi*{angle},pi*-0.5,0) q[{a}];", "cx q[{a}],q[{b}];"),
    ),
    "calls of a defined gate": (
        TWO + "gate maj a, b, d { cx d, b; cx d, a; ccx a, b, d; }\n",
        ("maj q[{a}], q[{b}], q[{c}];",),
    ),
    "calls of a defined gate, each at a new angle": (
        THREE + "gate zz(t) a, b { cx a, b; rz(t) b; cx a, b; }\n",
        ("zz({angle}) q[{a}], q[{b}];", "h q[{a}];"),
    ),
    "modifiers on every gate": (
        THREE,
        ("ctrl(2) @ rz({angle}) q[{a}], q[{b}], q[{c}];", "negctrl @ x q[{a}], q[{b}];"),
    ),
    "half with sums for angles, all different": (
        THREE + "const float t = 0.3;\n",
        ("rz(2 * t + {angle}) q[{a}];", "cx q[{a}], q[{b}];"),
    ),
    "a quarter measurements": (THREE, (*MIX, "c[{a}] = measure q[{a}];")),
    "a quarter conditions": (THREE, (*MIX, "if (c[{b}]) x q[{a}];")),
}


def choices(count):
    rng = random.Random(1)
    for _ in range(count):
        a, b, c = rng.sample(range(QUBITS), 3)
        yield rng.random(), {"a": a, "b": b, "c": c, "angle": rng.uniform(-3, 3)}


def text_of(header, forms, count=GATES):
    lines = (forms[int(pick * len(forms))].format(**values) for pick, values in choices(count))
    return header + "\n".join(lines) + "\n"


def rate(read, source, count=GATES, repeats=3):
    return f"{count / best_time(lambda: read(source), repeats):,.0f}"


def shapes():
    def row(name, text):
        expanded = nm.compile(text).main.routine.budget
        seconds = best_time(lambda: nm.compile(text))
        operations = expanded.gates + expanded.measurements
        return name, f"{GATES / seconds:,.0f}", f"{operations / seconds:,.0f}"

    header = "file", "statements a second", f"gates and measurements a second (target {TARGET:,})"
    print_table(header, (row(name, text_of(*shape)) for name, shape in SHAPES.items()))


def written_by_tools():
    import cirq
    from qiskit import QuantumCircuit, qasm2, transpile
    from qiskit.circuit.library import quantum_volume
    from qiskit.circuit.random import random_circuit
    from qiskit.synthesis import synth_qft_full

    rng, qaoa, cycles = random.Random(1), QuantumCircuit(50), QuantumCircuit(30, 30)
    for _ in range(6000):
        qaoa.rzz(rng.random(), *rng.sample(range(50), 2))
        qaoa.rx(rng.random(), rng.randrange(50))
    for pair in [*range(0, 30, 2)] * 100:
        cycles.cx(pair, pair + 1)
        cycles.measure(pair + 1, pair + 1)
        with cycles.if_test((cycles.cregs[0], 3)):
            cycles.x(pair)
    native = transpile(synth_qft_full(60), basis_gates=["rz", "sx", "ecr"], optimization_level=1)
    circuits = {
        "QFT on 4 qubits": synth_qft_full(4),
        "QFT on 150 qubits": synth_qft_full(150),
        "QFT transpiled to rz, sx, ecr": native,
        "QAOA": qaoa,
        "random gates": random_circuit(40, 400, measure=True, seed=1),
        "quantum volume, a definition for each gate": quantum_volume(20, seed=1),
        "measurement and feedback": cycles,
    }
    yield from ((f"Qiskit: {name}", qasm2.dumps(circuit)) for name, circuit in circuits.items())
    yield "Cirq: random gates", cirq.qasm(cirq.testing.random_circuit(30, 300, 0.9, random_state=1))


def written():
    from qiskit import qasm2

    def load(text):
        return qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)

    def row(name, text):
        ours, theirs = (best_time(partial(read, text), 7) for read in (nm.compile, load))
        times = f"{ours * 1e3:.2f}", f"{theirs * 1e3:.2f}", f"{theirs / ours:.2f}"
        return name, f"{text.count(';'):,}", *times

    header = "OpenQASM 2 written by", "statements", "N/M, ms", "`qasm2.loads`, ms", "ratio"
    print_table(header, (row(*file) for file in written_by_tools()))


def peers():
    import openqasm3
    from qiskit import qasm2, qasm3

    # The two that are written in Python would take minutes over the whole file.
    readers = (
        ("N/M, version 2", nm.compile, TWO, GATES),
        ("`qiskit.qasm2.loads`", qasm2.loads, TWO, GATES),
        ("N/M, version 3", nm.compile, THREE, GATES),
        ("`qiskit.qasm3.loads_experimental`", qasm3.loads_experimental, THREE, GATES),
        ("`qiskit.qasm3.loads`", qasm3.loads, THREE, 1000),
        ("`openqasm3.parse`", openqasm3.parse, THREE, 1000),
    )
    rows = ((name, rate(read, text_of(head, MIX, n), n, 2)) for name, read, head, n in readers)
    print_table(("reader of h, cx, rz", "gates a second"), rows)


def sizes():
    counts = (10**4, 10**5, 10**6)
    rows = ((f"{n:,}", rate(nm.compile, text_of(TWO, MIX, n), n, 2)) for n in counts)
    print_table(("gates", "gates a second"), rows)


def objects():
    import cirq
    import pennylane as qml
    from qiskit import qasm2

    count, line = GATES // 5, cirq.LineQubit.range(QUBITS)

    def operations(h, cx, rz):
        for pick, v in choices(count):
            yield (h, cx, rz)[int(pick * 3)](v["a"], v["b"], v["angle"])

    for_cirq = operations(
        lambda a, b, angle: cirq.H(line[a]),
        lambda a, b, angle: cirq.CNOT(line[a], line[b]),
        lambda a, b, angle: cirq.rz(angle)(line[a]),
    )
    for_pennylane = operations(
        lambda a, b, angle: qml.H(a),
        lambda a, b, angle: qml.CNOT([a, b]),
        lambda a, b, angle: qml.RZ(angle, a),
    )
    circuits = {
        "Qiskit": qasm2.loads(text_of(TWO, MIX, count)),
        "Cirq": cirq.Circuit(for_cirq),
        "PennyLane": qml.tape.QuantumScript(list(for_pennylane)),
    }
    rows = ((name, rate(nm.compile, circuit, count)) for name, circuit in circuits.items())
    print_table(("circuit of h, cx, rz", "gates a second"), rows)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (shapes, written, peers, sizes, objects)}
    print_machine()
    for name in sys.argv[1:] or tables:
        tables[name]()
