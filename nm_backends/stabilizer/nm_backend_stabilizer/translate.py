"""Stim's text for the IR. Text is by far the quickest way into Stim."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import stim

from nm_backend_stabilizer.feedback import PAULIS, parity_of
from nm_core.gates import GATES, Angles
from nm_core.ir import Body, Gate, Measure, Repeat, Reset
from nm_core.running.outline import outline
from nm_core.running.script import Branch, Skip, Step, Unitary
from nm_core.semantics.flatten import gates

_ON_ONE_QUBIT = {name: name for name in "IXYZHS"} | {
    "Sdg": "S_DAG",
    "SX": "SQRT_X",
    "SXdg": "SQRT_X_DAG",
}
_ON_TWO_QUBITS = {"SWAP": "SWAP", "iSWAP": "ISWAP", "iSWAPdg": "ISWAP_DAG"}


def unitary_lines(body: Body) -> list[str]:
    lines: list[str] = []
    for part in outline(body):
        if isinstance(part, Repeat):
            lines += f"REPEAT {part.count} {{", *unitary_lines(part.body), "}"
        else:
            lines += _gate_lines(part)
    return lines


def script_lines(steps: Sequence[Step]) -> tuple[list[str], dict[int, int]]:
    """A script with only Pauli feedback, and the measurement that each bit ends up holding."""
    lines: list[str] = []
    records: dict[int, int] = {}
    texts: dict[Unitary, str] = {}
    measured = position = 0
    while position < len(steps):
        step = steps[position]
        position += 1
        match step:
            case Unitary():
                if step not in texts:
                    texts[step] = "\n".join(unitary_lines(step.body))
                lines.append(texts[step])
            case Reset():
                lines.append(f"R {_spaced(step.wires)}")
            case Measure():
                lines.append(f"M {_spaced(step.wires)}")
                records.update(zip(step.bits, range(measured, 1 << 62), strict=False))
                measured += len(step.bits)
            case Branch() if step.quantum:
                first = steps[position : position + step.length]
                position += step.length
                skipped = first[-1].length if first and type(first[-1]) is Skip else 0
                second = steps[position : position + skipped]
                position += skipped
                parity = parity_of(step.condition)
                assert parity is not None
                back = [records[bit] - measured for bit in sorted(parity.bits) if bit in records]
                lines += _feedback_lines(first, back, parity.negated)
                lines += _feedback_lines(second, back, not parity.negated)
    return lines, records


def _feedback_lines(arm: Sequence[Step], lookbacks: list[int], negated: bool) -> list[str]:
    lines = []
    for gate in gates([op for step in arm if type(step) is Unitary for op in step.body]):
        if gate.name in PAULIS:
            lines += [f"C{gate.name} rec[{back}] {gate.targets[0]}" for back in lookbacks]
            lines += [f"{gate.name} {gate.targets[0]}"] * negated
    return lines


def _gate_lines(flat: list[Gate]) -> list[str]:
    number = _Numerals()
    return [
        f"C{gate.name} {number[gate.controls[0]]} {number[gate.targets[0]]}"
        if gate.controls and gate.name in PAULIS
        else f"{_ON_ONE_QUBIT[gate.name]} {number[gate.targets[0]]}"
        if not gate.controls and gate.name in _ON_ONE_QUBIT
        else _template(gate.name, gate.angles, len(gate.controls)).format(
            *gate.targets, *gate.controls
        )
        for gate in flat
    ]


class _Numerals(dict[int, str]):
    """Looking a number's text up takes half as long as making it."""

    def __missing__(self, number: int) -> str:
        self[number] = str(number)
        return self[number]


@lru_cache(maxsize=4096)
def _template(name: str, angles: Angles, controls: int) -> str:
    """Lines with a numbered gap for each target and then each control, found from the matrix."""
    if not controls + GATES[name].targets:
        return ""
    if name in _ON_TWO_QUBITS:
        return f"{_ON_TWO_QUBITS[name]} {{0}} {{1}}"
    own = np.array(GATES[name].matrix(*angles), dtype=complex)
    matrix = np.eye(len(own) << controls, dtype=complex)
    matrix[-len(own) :, -len(own) :] = own
    circuit = stim.Tableau.from_unitary_matrix(matrix, endian="little").to_circuit()
    steps = (step for step in circuit if isinstance(step, stim.CircuitInstruction))
    return "\n".join(
        f"{step.name} {_spaced(f'{{{target.value}}}' for target in step.targets_copy())}"
        for step in steps
    )


def _spaced(items: Iterable[object]) -> str:
    return " ".join(map(str, items))
