"""Grover on 3-SAT with scratch qubits, against MQT DDSIM and Q#'s sparse simulator.

    python benchmarks/simulation_search.py [VARIABLES:CLAUSES ...]
    python benchmarks/simulation_search.py --alone 24:100

Each clause has a scratch qubit. Our time runs from N/M text through the proof to 1,024 shots. The
peers start from a built circuit: DDSIM takes 1,024 shots and Q# one. All are warm.
"""

import math
import random
import resource
import sys
from collections.abc import Callable

import numpy as np
from harness import best_time, print_machine, print_table, run_capped

SHOTS = 1024
PATIENCE = 25

Clauses = list[list[tuple[int, int]]]
"""Each is three pairs of a variable and the value that satisfies it."""


def instance(variables: int, count: int) -> tuple[Clauses, set[str], int]:
    """A satisfiable formula, its solutions, and the best number of rounds."""
    rng = random.Random(variables)
    hidden = [rng.randrange(2) for _ in range(variables)]
    clauses: Clauses = []
    while len(clauses) < count:
        clause = [(v, rng.randrange(2)) for v in rng.sample(range(variables), 3)]
        if any(hidden[v] == wanted for v, wanted in clause):
            clauses.append(clause)
    left = np.arange(1 << variables, dtype=np.uint32)
    for clause in clauses:
        left = left[np.any([left >> v & 1 == wanted for v, wanted in clause], axis=0)]
    rounds = int(math.pi / 4 / math.asin(math.sqrt(len(left) / 2**variables)))
    return clauses, {format(x, f"0{variables}b")[::-1] for x in left}, rounds


def _clause_text(clauses: Clauses, toffoli: str) -> str:
    """Sets w[i] where clause i holds. N/M and Q# spell all but the Toffoli alike."""
    lines = []
    for i, clause in enumerate(clauses):
        flips = "".join(f"X(q[{v}]); " for v, wanted in clause if wanted)
        controls = ", ".join(f"q[{v}]" for v, _ in clause)
        lines.append(f"{flips}{toffoli.format(controls, f'w[{i}]')}; {flips}X(w[{i}]);")
    return "\n".join(lines)


def ours(n: int, clauses: Clauses, rounds: int) -> Callable[[], dict[str, int]]:
    import nm_core as nm

    m = len(clauses)
    source = f"""
        use package.algorithms.grover_primitives@0.3;
        phase_oracle formula(q: QReg<{n}>, w: CleanAncilla<{m}>) {{
          within {{ {_clause_text(clauses, "ctrl({}) @ X({})")} }}
          apply {{ ctrl(w[1..<{m}]) @ Z(w[0]); }}
        }}
        fn main() -> Result<BitVec<{n}>, Error> {{
          let q = qreg[{n}];
          let w: CleanAncilla<{m}> = qreg[{m}];
          H(q);
          repeat {rounds} {{ formula(q, w); diffusion<{n}>(q); }}
          return ok(measure_all(q));
        }}"""
    return lambda: nm.run(nm.compile(source, experimental=True), SHOTS, seed=1).counts


def ddsim(n: int, clauses: Clauses, rounds: int) -> Callable[[], dict[str, int]]:
    from mqt.core.ir import QuantumComputation
    from mqt.ddsim import CircuitSimulator

    scratch = range(n, n + len(clauses))
    circuit = QuantumComputation(scratch.stop, n)

    def layer(gate: Callable[[int], None], qubits: list[int] | range = range(n)) -> None:
        for qubit in qubits:
            gate(qubit)

    def toggle(order: range) -> None:
        for i in order:
            flips = [v for v, wanted in clauses[i] if wanted]
            layer(circuit.x, flips)
            circuit.mcx({v for v, _ in clauses[i]}, scratch[i])
            layer(circuit.x, [*flips, scratch[i]])

    layer(circuit.h)
    for _ in range(rounds):
        toggle(range(len(clauses)))
        circuit.mcz(set(scratch[1:]), scratch[0])
        toggle(range(len(clauses))[::-1])
        layer(circuit.h)
        layer(circuit.x)
        circuit.mcz(set(range(1, n)), 0)
        layer(circuit.x)
        layer(circuit.h)
    layer(lambda qubit: circuit.measure(qubit, qubit))
    return lambda: {k[::-1]: c for k, c in CircuitSimulator(circuit).simulate(SHOTS).items()}


def qsharp(n: int, clauses: Clauses, rounds: int) -> Callable[[], dict[str, int]]:
    from qdk import qsharp

    qsharp.eval(f"""
        operation Search() : Result[] {{
          use q = Qubit[{n}];
          use w = Qubit[{len(clauses)}];
          ApplyToEach(H, q);
          for _ in 1..{rounds} {{
            within {{ {_clause_text(clauses, "Controlled X([{}], {})")} }}
            apply {{ Controlled Z(w[1...], w[0]); }}
            within {{ ApplyToEachA(H, q); ApplyToEachA(X, q); }}
            apply {{ Controlled Z(q[1...], q[0]); }}
          }}
          MResetEachZ(q)
        }}""")
    one = qsharp.Result.One
    return lambda: {"".join(str(int(r == one)) for r in qsharp.run("Search()", 1)[0]): 1}


SIMULATORS = {simulator.__name__: simulator for simulator in (ours, ddsim, qsharp)}


def time_here(name: str, case: str) -> float:
    variables, count = map(int, case.split(":"))
    SIMULATORS[name](10, instance(10, 20)[0], 8)()
    clauses, solutions, rounds = instance(variables, count)
    run = SIMULATORS[name](variables, clauses, rounds)
    counts: dict[str, int] = {}
    seconds = best_time(lambda: counts.update(run()), 1)
    if len(counts) > 1 and sum(counts.get(key, 0) for key in solutions) < 0.9 * SHOTS:
        sys.exit(f"{name} did not find the solutions")
    return min(seconds, best_time(run, 10 if seconds < 0.3 else 2)) if seconds < 2 else seconds


def row(case: str) -> list[object]:
    commands = ([sys.executable, __file__, "--child", name, case] for name in SIMULATORS)
    own, *peers = (float(run_capped(command, PATIENCE) or math.inf) for command in commands)
    cells = [
        cell
        for peer in peers
        for cell in ((f"{peer:.3g}", f"{peer / own:,.0f}") if peer < math.inf else ("none", ""))
    ]
    return [*case.split(":"), rounds_of(case), f"{own:.2g}", *cells]


def rounds_of(case: str) -> int:
    return instance(*map(int, case.split(":")))[2]


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(time_here(*sys.argv[2:]))
    elif sys.argv[1:2] == ["--alone"]:
        case = sys.argv[2]
        seconds, usage = time_here("ours", case), resource.getrusage(resource.RUSAGE_SELF)
        alone = [*case.split(":"), rounds_of(case), f"{seconds:.2f}", usage.ru_maxrss >> 10]
        print_table(["variables", "scratch", "rounds", "ours alone (s)", "peak MiB"], [alone])
    else:
        print_machine()
        header = ["variables", "scratch", "rounds", "ours (s)"]
        header += ["DDSIM (s)", "ratio", "Q# (s)", "ratio"]
        print_table(header, map(row, sys.argv[1:] or ["13:30", "14:38", "15:45"]))
