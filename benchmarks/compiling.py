"""Start-up beside a Qiskit and Aer script, and the rate at which N/M source compiles.

Run: python benchmarks/compiling.py
"""

import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import best_time, print_machine, print_table

import nm_core as nm
from nm_passes.formatting import format_text

BELL = "fn main() { let q = qreg[2]; H(q[0]); CNOT(q[0], q[1]); let bits = measure_all(q); }"

# Aer runs these gates as they are, so the script is spared the usual `transpile`.
QISKIT_BELL = """
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator
circuit = QuantumCircuit(2)
circuit.h(0)
circuit.cx(0, 1)
circuit.measure_all()
print(AerSimulator().run(circuit, shots=1024).result().get_counts())
"""

COMPILE = """
import resource, sys, time
import nm_core as nm
nm.compile("fn main() {}")
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before, start = peak(), time.perf_counter()
nm.compile_file(sys.argv[1])
print(time.perf_counter() - start, (peak() - before) * 1024)
"""


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def start_up(folder):
    program = folder / "bell.nm"
    program.write_text(BELL)
    peer = best_time(lambda: python("-c", QISKIT_BELL), repeats=7)
    yield "Qiskit and Aer script", f"{peer:.3f}", "1"
    for command in ("run", "check"):
        ours = best_time(lambda name=command: python("-m", "nm_tools", name, program), repeats=7)
        yield f"`nm {command}`", f"{ours:.3f}", f"{ours / peer:.2f}"


def flat_source(gates, width=50):
    rng = random.Random(gates)

    def gate():
        a, b, c = rng.sample(range(width), 3)
        forms = (
            f"H(q[{a}]);",
            f"CNOT(q[{a}], q[{b}]);",
            f"Rz(q[{a}], {rng.uniform(-3, 3):.6f});",
            f"CCNOT(q[{a}], q[{b}], q[{c}]);",
        )
        return f"  {rng.choice(forms)}\n"

    return f"fn main() {{\n  let q = qreg[{width}];\n{''.join(gate() for _ in range(gates))}}}\n"


def flat_files(folder):
    for gates in (10_000, 100_000, 1_000_000):
        (folder / "flat.nm").write_text(flat_source(gates))
        seconds, memory = map(float, python("-c", COMPILE, folder / "flat.nm").split())
        yield f"{gates:,}", f"{seconds:.2f}", f"{gates / seconds:,.0f}", f"{memory / gates:,.0f}"


ROUTINES = """\
const K{n}: Int = {n} % 4 + 1;
// Step {n}.
circuit step{n}<const N: Int>(q: QReg<N>, a: Angle) {{
  for i in 1..<N {{
    CNOT(q[i - 1], q[i]);
    Rz(q[i], a * i / 3);
  }}
  within {{
    H(q[0..<K{n}]);
  }} apply {{
    ctrl(q[6]) @ Rz(q[5], a);
  }}
}}
fn round{n}(q: QReg<8>) {{
  step{n}(q, 0.25);
  let m = measure(q[3]);
  if m == 1 {{ X(q[3]); }}
}}

"""
FOURIER = """fn main() {
  let q = qreg[400];
  for i in 0..<400 { H(q[i]); for j in i + 1..<400 { CP(q[j], q[i], PI / 2 ** (j - i)); } }
}"""
PAIRS = """circuit zz(a: QReg<1>, b: QReg<1>) { CNOT(a, b); Rz(b, 0.3); CNOT(a, b); }
fn main() {
  let q = qreg[200];
  for i in 0..<200 { for j in 0..<200 { if i < j { zz(q[i], q[j]); CP(q[i], q[j], PI / j); } } }
}"""


def routines(count):
    calls = "".join(f"  round{n}(q);\n" for n in range(count))
    declarations = "".join(ROUTINES.format(n=n) for n in range(count))
    return f"{declarations}fn main() {{\n  let q = qreg[8];\n{calls}}}\n"


def programs():
    sources = {
        "a Bell pair": BELL,
        "QFT on 400 qubits": FOURIER,
        "a branch, a call and a gate for each pair of 200 qubits": PAIRS,
        "100,000 lines of short routines": routines(5000),
    }
    for name, text in sources.items():
        repeats = 50 if text is BELL else 2
        compiling = best_time(partial(nm.compile, text, experimental=True), repeats)
        formatting = best_time(partial(format_text, text), repeats)
        yield name, f"{compiling * 1e3:,.1f}", f"{formatting * 1e3:,.1f}"


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as name:
        print_table(("Bell pair, whole process", "seconds", "ratio"), start_up(Path(name)))
        print_table(("gates", "seconds", "gates a second", "bytes a gate"), flat_files(Path(name)))
    print_table(("N/M program", "compiling, ms", "formatting, ms"), programs())
