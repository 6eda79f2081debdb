"""Toffoli and scratch counts of `arithmetic@0.1`, beside Qiskit's for the same function.

Run: python benchmarks/arithmetic.py
"""

from collections.abc import Iterator
from typing import NamedTuple

import qiskit
from qiskit import QuantumCircuit, synthesis
from qiskit.circuit.library import WeightedSumGate

import nm_core as nm
from nm_passes.estimating import estimate

_KEPT = ["ccx", "rccx", "mcx", "cx", "x", "h", "p", "cp", "t", "tdg", "swap"]


class Cost(NamedTuple):
    toffolis: int
    scratch: int


class Row(NamedTuple):
    routine: str
    ours: Cost
    peer: str
    theirs: Cost


def our_cost(call: str, widths: list[int], scratch: int = 0, clean: bool = False) -> Cost:
    names = [f"r{i}" for i in range(len(widths))]
    lines = [f"let {name} = qreg[{width}];" for name, width in zip(names, widths, strict=True)]
    if scratch:
        lines.append(f"let w: {'CleanAncilla' if clean else 'QReg'}<{scratch}> = qreg[{scratch}];")
    body = f"{' '.join(lines)} {call}({', '.join(names + ['w'] * bool(scratch))});"
    program = nm.compile(f"use package.arithmetic@0.1; fn main() {{ {body} }}", experimental=True)
    return Cost(estimate(program).total.toffoli_count, scratch)


def qiskit_cost(circuit: QuantumCircuit, operands: int) -> Cost:
    """A relative-phase Toffoli counts as one. So does a NOT with more controls, in its favour."""
    scratch = circuit.num_qubits - operands
    while unopened := {step.name for step in circuit.data} - set(_KEPT):
        circuit = circuit.decompose(list(unopened))
    counts = circuit.count_ops()
    return Cost(sum(counts.get(name, 0) for name in _KEPT[:3]), scratch)


def _mcx_cost(n: int) -> Cost:
    """Counted from its T gates: seven for its one whole Toffoli, and four for each other."""
    circuit = synthesis.synth_mcx_1_clean_kg24(n)
    counts = qiskit.transpile(circuit, basis_gates=_KEPT[3:], optimization_level=0).count_ops()
    return Cost((counts["t"] + counts["tdg"] - 7) // 4 + 1, circuit.num_qubits - n - 1)


def comparisons(n: int) -> Iterator[Row]:
    c, m = 2**n // 3, n.bit_length()
    mcx, modular = _mcx_cost(n), qiskit_cost(synthesis.adder_modular_v17(n), 2 * n)
    half = qiskit_cost(synthesis.adder_ripple_c04(n, "half"), 2 * n + 1)
    ours = our_cost(f"equals_const<{n}, {c}>", [n, 1], 1, clean=True)
    yield Row("equals_const", ours, "`synth_mcx_1_clean_kg24`", mcx)
    yield Row("equal", our_cost("equal", [n, n, 1], 1), "`synth_mcx_1_clean_kg24`", mcx)
    ours = our_cost(f"less_than_const<{n}, {c}>", [n, 1], n - 1, clean=True)
    theirs = qiskit_cost(synthesis.synth_integer_comparator_2s(n, c, False), n + 1)
    yield Row("less_than_const", ours, "`synth_integer_comparator_2s`", theirs)
    yield Row("less_than", our_cost("less_than", [n, n, 1]), "`adder_ripple_c04`'s carry", half)
    yield Row("add", our_cost("add", [n, n]), "`adder_modular_v17`", modular)
    yield Row("add_with_carry", our_cost("add_with_carry", [n, n, 1]), "`adder_ripple_c04`", half)
    theirs = qiskit_cost(synthesis.adder_qft_d00(n, "fixed"), 2 * n)
    yield Row("fourier_add", our_cost("fourier_add", [n, n]), "`adder_qft_d00`", theirs)
    theirs = Cost(modular.toffolis, n)
    yield Row("increment", our_cost("increment", [n], n - 1), "`adder_modular_v17` of 1", theirs)
    theirs = qiskit_cost(synthesis.synth_weighted_sum_carry(WeightedSumGate(n)), n + m)
    yield Row("count_ones", our_cost("count_ones", [n, m], m), "`synth_weighted_sum_carry`", theirs)
    ours = our_cost(f"add_mod<{n}, {2**n - 5}>", [n, n], n + 1)
    theirs = Cost(3 * half.toffolis + modular.toffolis, n + 1 + half.scratch)
    yield Row("add_mod", ours, "the same steps, from those adders", theirs)
    theirs = qiskit_cost(synthesis.synth_qft_full(n), n)
    yield Row("qft", our_cost("qft", [n]), "`synth_qft_full`", theirs)


def main() -> None:
    # The tests import this file, and have no `harness` on their path.
    from harness import print_table

    print(f"Qiskit {qiskit.__version__}, 64 bits\n")
    header = ["routine", "Toffolis", "scratch", "in Qiskit", "Toffolis", "scratch"]
    print_table(header, ((f"`{r.routine}`", *r.ours, r.peer, *r.theirs) for r in comparisons(64)))


if __name__ == "__main__":
    main()
