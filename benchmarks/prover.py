"""The prover beside MQT QCEC, on the same Qiskit circuit objects.

python benchmarks/prover.py [FAMILY[:QUBITS[:AGAINST]] ...] [--no-peer]
"""

import sys
import time
from collections.abc import Iterator
from statistics import geometric_mean

from harness import best_time, print_machine, print_table, run_capped
from prover_circuits import AGAINST, FAMILIES, Family, pair

import nm_core as nm

SIZES = 50, 400
LIMIT = 20.0
START_UP = 6.0
EQUAL = "equivalent", "equivalent_up_to_global_phase"


def ours(case: Family) -> float:
    """Reads both circuits, proves each an oracle, and proves their functions equal."""
    scratch = case.inputs + case.outputs

    def work() -> None:
        verdict = nm.verify_oracle(
            case.first,
            kind="xor",
            inputs=range(case.inputs),
            outputs=range(case.inputs, scratch),
            clean=range(scratch, case.first.num_qubits),
            against=case.second,
        )
        assert verdict.verdict == "proved", verdict

    return best_time(work)


def time_qcec(case: Family, marked: bool, limit: float) -> None:
    """Runs in the child, and prints its time if the answer is the right one."""
    from mqt import core, qcec

    def work() -> bool:
        circuits = core.load(case.first), core.load(case.second)
        for circuit in circuits if marked else ():
            for qubit in range(case.inputs + case.outputs, case.first.num_qubits):
                circuit.set_circuit_qubit_ancillary(qubit)
        return qcec.verify(*circuits, timeout=limit).equivalence.name in EQUAL

    start = time.perf_counter()
    if work():
        seconds = time.perf_counter() - start
        print(min(seconds, best_time(work, 2)) if seconds < 1 else seconds)


def theirs(name: str) -> float:
    """The better of with and without the ancillas marked."""
    best = LIMIT
    for mode in "unmarked", "marked":
        command = [sys.executable, __file__, "--child", name, mode, str(best)]
        printed = run_capped(command, best + START_UP)
        best = min(best, float(printed or LIMIT))
    return best


def case_of(name: str) -> Family:
    family, qubits, against = name.split(":")
    return pair(family, int(qubits), against)


def rows(names: list[str], peer: bool, ratios: dict[str, float]) -> Iterator[list[object]]:
    for name in names:
        case = case_of(name)
        family, _, against = name.split(":")
        mine = ours(case)
        row: list[object] = [family, case.first.num_qubits, against, f"{mine * 1000:.1f}"]
        if peer:
            other = theirs(name)
            ratios[name] = other / mine
            row += "no answer" if other == LIMIT else f"{other * 1000:.0f}", f"{ratios[name]:.1f}"
        yield row


def summary(ratios: dict[str, float]) -> Iterator[list[str]]:
    others = [ratio for name, ratio in ratios.items() if name.endswith("other")]
    transpiled = [ratio for name, ratio in ratios.items() if not name.endswith("other")]
    groups = {
        "all rows": others + transpiled,
        "transpiled forms": transpiled,
        "other constructions": others,
    }
    for title, group in groups.items():
        if group:
            yield [title, f"{geometric_mean(group):.0f}", f"{min(group):.1f}"]


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--child"]:
        time_qcec(case_of(arguments[1]), arguments[2] == "marked", float(arguments[3]))
        return
    peer = "--no-peer" not in arguments
    wanted = tuple(argument for argument in arguments if argument != "--no-peer") or ("",)
    names = [f"{f}:{size}:{against}" for f in FAMILIES for size in SIZES for against in AGAINST]
    header = ["circuit", "qubits", "against", "N/M, ms", *(["QCEC, ms", "ratio"] * peer)]
    ratios: dict[str, float] = {}
    print_machine()
    print_table(header, rows([name for name in names if name.startswith(wanted)], peer, ratios))
    if ratios:
        print_table(["QCEC's time over N/M's", "geometric mean", "least"], summary(ratios))


if __name__ == "__main__":
    main(sys.argv[1:])
