"""The size of synthesised oracles, and the time to write and prove each, beside Qiskit's.

Run: python benchmarks/synthesis.py
"""

import random
import sys
from collections.abc import Callable, Iterator
from functools import partial

from harness import best_time, print_machine, print_table, run_capped

from nm_passes.synthesis import Synthesis, synthesise, synthesise_cnf, synthesise_table

PEER_SECONDS = 10
# Qiskit takes Boolean formulas alone, and proves nothing.
QISKIT = """
import sys, tempfile, time
from qiskit.circuit.library import PhaseOracleGate
with tempfile.NamedTemporaryFile("w") as file:
    print(sys.argv[1], file=file, flush=True)
    start = time.perf_counter()
    PhaseOracleGate.from_dimacs_file(file.name).definition
print(f"{time.perf_counter() - start:.3f}")
"""


def random_formula(variables: int, clauses: int) -> str:
    draw = random.Random(variables)
    rows = (
        [draw.choice((-1, 1)) * v for v in draw.sample(range(1, variables + 1), 3)]
        for _ in range(clauses)
    )
    return "\n".join([f"p cnf {variables} {clauses}", *(f"{a} {b} {c} 0" for a, b, c in rows)])


def row(label: str, work: Callable[[], Synthesis], peer: str = "") -> tuple[object, ...]:
    oracle = work()
    sizes = f"{oracle.toffoli_count:,}", f"{oracle.scratch:,}"
    return label, *sizes, f"{best_time(work, 2):.3f}", peer


def rows() -> Iterator[tuple[object, ...]]:
    for n in 24, 48, 96, 1024:
        expression = f"x[0..<{n}] + x[{n}..<{2 * n}] < x[{2 * n}..<{3 * n}]"
        yield row(f"a + b < c, {n:,} bits each", partial(synthesise, expression, 3 * n, "f"))
    yield row("popcount of 256 bits", partial(synthesise, "popcount(x)", 256, "f", 9))
    values = random.Random(0).choices((0, 1), k=4096)
    yield row("random table, 12 inputs", partial(synthesise_table, values, "f"))
    for variables, clauses in (12, 40), (20, 91), (250, 1065):
        formula = random_formula(variables, clauses)
        peer = run_capped([sys.executable, "-c", QISKIT, formula], PEER_SECONDS)
        work = partial(synthesise_cnf, formula, "f", phase=True)
        yield row(
            f"3-SAT, {variables} variables, {clauses:,} clauses", work, (peer or "none").strip()
        )


if __name__ == "__main__":
    print_machine()
    print_table(["function", "Toffolis", "scratch", "seconds", "Qiskit, seconds"], rows())
