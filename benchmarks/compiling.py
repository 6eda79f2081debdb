"""Start-up beside a Qiskit and Aer script, and the rate at which flat N/M source compiles.

Run: python benchmarks/compiling.py
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import best_time, print_machine, print_table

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


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as name:
        print_table(("Bell pair, whole process", "seconds", "ratio"), start_up(Path(name)))
        print_table(("gates", "seconds", "gates a second", "bytes a gate"), flat_files(Path(name)))
