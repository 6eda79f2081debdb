"""How the time of a proof grows with the width of a compute, copy, uncompute circuit."""

from collections.abc import Iterator

from harness import best_time, print_machine, print_table
from prover_circuits import FAMILIES, Family

import nm_core as nm

SIZES = 1_000, 3_000, 10_000


def seconds(case: Family) -> float:
    scratch, width = case.inputs + case.outputs, case.first.num_qubits
    roles = range(case.inputs), range(case.inputs, scratch), range(scratch, width)

    def work() -> None:
        assert nm.verify_oracle(case.first, "xor", *roles).verdict == "proved"

    return best_time(work, 2)


def rows() -> Iterator[list[str]]:
    for name, family in FAMILIES.items():
        yield [name, *(f"{seconds(family(size)):.3f} s" for size in SIZES)]


if __name__ == "__main__":
    print_machine()
    print_table(["circuit", *(f"{size:,} qubits" for size in SIZES)], rows())
