"""Exports, lowering, transpiling and framework circuits, beside Qiskit.

python benchmarks/export.py [qasm3] [formats] [lowering] [transpile] [frameworks]
"""

import math
import random
import sys

from harness import best_time, print_machine, print_table

import nm_core as nm
from nm_passes.sidecar import import_qasm, write_sidecar

QFT = """
const N: Int = {width};

circuit qft(q: QReg<N>) {{
  for i in 0..<N {{
    H(q[i]);
    for j in i + 1..<N {{ CP(q[j], q[i], PI / 2 ** (j - i)); }}
  }}
  for i in 0..<N / 2 {{ SWAP(q[i], q[N - 1 - i]); }}
}}

fn main() {{
  let q = qreg[N];
  qft(q);
}}
"""

MCX = """
xor_oracle all_ones(x: QReg<{controls}>, out: QReg<1>) {{ ctrl(x) @ X(out); }}

fn main() {{
  let x = qreg[{controls}];
  let out = qreg[{width}];
  all_ones(x, out[0]);
}}
"""
BASIS = ["rz", "sx", "cx"]


def qft(width):
    return nm.compile(QFT.format(width=width), experimental=True)


def qiskit_qft(width):
    from qiskit import QuantumCircuit, qasm3

    circuit = QuantumCircuit(width)
    for i in range(width):
        circuit.h(i)
        for j in range(i + 1, width):
            circuit.cp(math.pi / 2 ** (j - i), j, i)
    for i in range(width // 2):
        circuit.swap(i, width - 1 - i)
    # By default it rounds small angles to zero.
    return qasm3.dumps(circuit, disable_constants=True)


def against_qiskit(width):
    program = qft(width)
    repeats = 3 + 1000 // width
    compiling = best_time(lambda: qft(width), repeats)
    ours = best_time(lambda: nm.export(qft(width), "qasm3"), repeats)
    theirs = best_time(lambda: qiskit_qft(width), repeats)
    times = (f"{1000 * seconds:,.1f} ms" for seconds in (compiling, ours, theirs))
    return width, f"{program.main.routine.budget.gates:,}", *times, f"{theirs / ours:.1f}"


def each_format(width):
    program = qft(width)
    qasm = nm.export(program, "qasm3")
    sidecar = write_sidecar(program, qasm)
    jobs = [lambda f=f: nm.export(program, f) for f in ("qasm3", "qiskit", "cirq", "pennylane")]
    times = [best_time(job) for job in jobs]
    times.append(best_time(lambda: write_sidecar(program, qasm), 1))
    times.append(best_time(lambda: import_qasm(qasm, sidecar), 1))
    return f"{program.main.routine.budget.gates:,}", *(f"{seconds:.2f} s" for seconds in times)


def lowering(name, controls, idle):
    from qiskit import QuantumCircuit, transpile
    from qiskit.circuit import library

    kind, angles = {
        "X": (library.XGate, ()),
        "P": (library.PhaseGate, (0.7,)),
        "Ry": (library.RYGate, (0.7,)),
        "U": (library.UGate, (0.7, -1.9, 2.3)),
    }[name]
    registers = f"let x = qreg[{controls}]; let out = qreg[{1 + idle}];"
    gate = f"ctrl(x) @ {name}({', '.join(['out[0]', *map(str, angles)])});"
    oracle = MCX.format(controls=controls, width=1 + idle)
    source = oracle if name == "X" else f"fn main() {{ {registers} {gate} }}"
    program, results = nm.compile(source, experimental=True), []
    seconds = best_time(lambda: results.append(nm.transpile(program, BASIS)), 2)
    circuit = QuantumCircuit(controls + 1 + idle)
    circuit.append(kind(*angles).control(controls, annotated=False), range(controls + 1))
    theirs = transpile(circuit, basis_gates=BASIS, qubits_initially_zero=False).count_ops()["cx"]
    return name, controls, idle, f"{results[0].counts['cx']:,}", f"{theirs:,}", f"{seconds:.2f} s"


def random_program(count):
    draw, lines = random.Random(count), []
    for _ in range(count):
        a, b, c = (f"q[{wire}]" for wire in draw.sample(range(30), 3))
        angle = f"{draw.uniform(-3, 3):.6f}"
        rotations = f"Rz({a}, {angle})", f"Ry({a}, {angle})", f"CP({a}, {b}, {angle})"
        fixed = f"H({a})", f"T({a})", f"CNOT({a}, {b})", f"CCNOT({a}, {b}, {c})"
        lines.append(draw.choice(rotations + fixed) + ";")
    return nm.compile("\n".join(["fn main() {", "let q = qreg[30];", *lines, "}"]))


def transpiling(count):
    from qiskit import qasm3, transpile

    program = random_program(count)
    circuit, rows = nm.export_circuit(program, "qiskit"), []

    def by_qiskit(level):
        return transpile(
            circuit, basis_gates=BASIS, optimization_level=level, qubits_initially_zero=False
        )

    def dumps(result):
        return qasm3.dumps(result, disable_constants=True)

    for name, lower, write in (
        ("N/M", lambda: nm.transpile(program, BASIS), lambda result: result.export()),
        ("Qiskit, level 1", lambda: by_qiskit(1), dumps),
        ("Qiskit, level 2", lambda: by_qiskit(2), dumps),
    ):
        result = lower()
        lowering = best_time(lower, 1 + 20_000 // count)
        writing = best_time(lambda write=write, result=result: write(result), 1)
        counts = result.counts if name == "N/M" else result.count_ops()
        gates = f"{counts['cx']:,}", f"{counts['rz'] + counts['sx']:,}"
        rows.append(
            (f"{count:,}", name, *gates, f"{lowering:.2f} s", f"{lowering + writing:.2f} s")
        )
    return rows


def framework(format, count):
    nm.compile(nm.export_circuit(random_program(10), format))
    program, module = random_program(count), {}
    exec(nm.export(program, format), module)
    circuit = module["build_circuit"]()
    jobs = (
        lambda: nm.export(program, format),
        module["build_circuit"],
        lambda: nm.export_circuit(program, format),
        lambda: nm.compile(circuit),
    )
    return format, f"{count:,}", *(f"{best_time(job, 2):.2f} s" for job in jobs)


def main(parts):
    print_machine()
    if "qasm3" in parts:
        header = "qubits", "gates", "compile", "compile and export", "Qiskit", "ratio"
        print_table(header, map(against_qiskit, (20, 400)))
    if "formats" in parts:
        header = "gates", "qasm3", "qiskit", "cirq", "pennylane", "sidecar", "import with it"
        print_table(header, map(each_format, (100, 200, 400)))
    if "lowering" in parts:
        header = "gate", "controls", "idle qubits", "CNOTs", "Qiskit's CNOTs", "transpile"
        nots = (4, 1), (5, 0), (20, 0), (60, 0), (20, 1), (100, 1), (20, 18)
        gates = *(("X", *size) for size in nots), ("P", 20, 0), ("Ry", 20, 0), ("U", 20, 0)
        print_table(header, (lowering(*gate) for gate in gates))
    if "transpile" in parts:
        header = "random gates", "by", "CNOTs", "other gates", "to a circuit", "to OpenQASM 3"
        print_table(header, (row for count in (10_000, 100_000) for row in transpiling(count)))
    if "frameworks" in parts:
        header = "framework", "gates", "`export`", "`build_circuit()`", "`export_circuit`", "read"
        print_table(header, (framework(name, 20_000) for name in ("qiskit", "cirq", "pennylane")))


if __name__ == "__main__":
    main(sys.argv[1:] or ["qasm3", "formats", "lowering", "transpile", "frameworks"])
