"""60,000 Clifford gates on 2,000 qubits, against Stim from circuit text to counts.

python benchmarks/simulation_clifford.py [QUBITS ...]
"""

import sys
from collections import Counter

import numpy as np
import stim
from harness import best_time, print_machine, print_table
from simulation_circuits import qasm_text, steps_of

import nm_core as nm

SHOTS = 1024


def stim_counts(text: str) -> Counter[str]:
    rows = stim.Circuit(text).compile_sampler(seed=1).sample(SHOTS).view(np.uint8) + ord("0")
    return Counter(row.tobytes().decode() for row in rows)


def row(qubits: int) -> list[object]:
    steps = steps_of("clifford", qubits)
    lines = [f"{name.upper()} {' '.join(map(str, wires))}" for name, wires, _ in steps]
    text = "\n".join([*lines, f"M {' '.join(map(str, range(qubits)))}"])
    source = qasm_text(qubits, steps)
    compiling = best_time(lambda: nm.compile(source))
    program = nm.compile(source)
    ours = best_time(lambda: nm.run(program, SHOTS, seed=1), 5)
    peer = best_time(lambda: stim_counts(text), 5)
    times = (f"{seconds:.3g}" for seconds in (compiling, ours, peer))
    return [qubits, len(steps), *times, f"{peer / ours:.2f}"]


if __name__ == "__main__":
    print_machine()
    header = ["qubits", "gates", "our compile (s)", "our run (s)", "Stim (s)", "ratio of runs"]
    print_table(header, map(row, map(int, sys.argv[1:] or [2000, 200])))
