"""From N/M source to each export of a QFT, beside building and dumping it in Qiskit.

python benchmarks/export.py [qasm3] [formats] [lowering]
"""

import math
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
  let out = qreg[1];
  {idle}
  all_ones(x, out);
}}
"""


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
    compiling = best_time(lambda: qft(width))
    ours = best_time(lambda: nm.export(qft(width), "qasm3"))
    theirs = best_time(lambda: qiskit_qft(width))
    times = (f"{seconds:.3f} s" for seconds in (compiling, ours, theirs))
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


def lowering(controls, idle):
    from qiskit import QuantumCircuit, transpile

    source = MCX.format(controls=controls, idle="let idle = qreg[1];" * idle)
    program, results = nm.compile(source, experimental=True), []
    seconds = best_time(lambda: results.append(nm.transpile(program, "rz,sx,cx")), 1)
    circuit = QuantumCircuit(controls + 1 + idle)
    circuit.mcx(list(range(controls)), controls)
    theirs = transpile(circuit, basis_gates=["rz", "sx", "cx"], qubits_initially_zero=False)
    return controls, idle, results[0].counts["cx"], theirs.count_ops()["cx"], f"{seconds:.2f} s"


def main(parts):
    print_machine()
    if "qasm3" in parts:
        header = "qubits", "gates", "compile", "compile and export", "Qiskit", "ratio"
        print_table(header, map(against_qiskit, (20, 400)))
    if "formats" in parts:
        header = "gates", "qasm3", "qiskit", "cirq", "pennylane", "sidecar", "import with it"
        print_table(header, map(each_format, (100, 200, 400)))
    if "lowering" in parts:
        header = "controls", "idle qubits", "CNOTs", "Qiskit's CNOTs", "transpile and prove"
        sizes = (5, 1), (20, 1), (100, 1), (5, 0), (20, 0)
        print_table(header, (lowering(*size) for size in sizes))


if __name__ == "__main__":
    main(sys.argv[1:] or ["qasm3", "formats", "lowering"])
