"""A line for each oracle that a program has had proved."""

from nm_core import Program


def print_proofs(program: Program) -> None:
    for oracle in program.module.oracles:
        assert oracle.contract is not None
        what = f"{oracle.contract.kind} oracle on {oracle.width} qubits"
        print(f"proved {oracle.name}: {what} ({program.proofs[oracle.name].tier})")
