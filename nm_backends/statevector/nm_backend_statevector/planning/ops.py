"""Puts every gate in one form: a one-qubit matrix under any number of controls."""

from collections.abc import Iterable
from functools import lru_cache

from nm_backend_statevector.actions import Op
from nm_backend_statevector.matrices import H, Matrix, X, adjoint, phase_gate, product
from nm_core.gates import GATES, Angles
from nm_core.ir import Gate, Wires


def to_ops(
    gates: Iterable[Gate], slots: dict[int, int], may_swap: bool
) -> tuple[list[Op], complex]:
    """Ops on slots, and a global phase. A wire's slot is its own number until it is swapped.

    Each run of one-qubit gates becomes one op, placed as early as it can be.
    """
    leading: dict[int, Matrix] = {}
    joints: list[tuple[Op, dict[int, Matrix]]] = []
    runs: dict[int, dict[int, Matrix]] = {}
    phase: complex = 1

    def add(controls: Wires, target: int, matrix: Matrix) -> None:
        if controls:
            following: dict[int, Matrix] = {}
            joints.append(((controls, target, matrix), following))
            runs[target] = following
            for control in controls:
                runs[control] = following
        else:
            run = runs.get(target, leading)
            run[target] = product(matrix, run[target]) if target in run else matrix

    for gate in gates:
        controls, targets = gate.controls, gate.targets
        if slots:
            controls = tuple([slots.get(wire, wire) for wire in controls])
            targets = tuple([slots.get(wire, wire) for wire in targets])
        if len(targets) == 1:
            add(controls, targets[0], _matrix(gate.name, gate.angles))
        elif targets:
            relabel = may_swap and not controls and "SWAP" in gate.name
            for op in _two_target_ops(gate, controls, targets, relabel):
                add(*op)
            if relabel:
                slots[gate.targets[0]], slots[gate.targets[1]] = targets[::-1]
        elif controls:
            add(controls[:-1], controls[-1], phase_gate(gate.matrix[0][0]))
        else:
            phase *= gate.matrix[0][0]
    ops: list[Op] = [((), slot, matrix) for slot, matrix in leading.items()]
    for joint, following in joints:
        ops.append(joint)
        if following:
            ops += [((), slot, matrix) for slot, matrix in following.items()]
    return ops, phase


@lru_cache(maxsize=1024)
def _matrix(name: str, angles: Angles) -> Matrix:
    (a, b), (c, d) = GATES[name].matrix(*angles)
    return a, b, c, d


def _two_target_ops(gate: Gate, controls: Wires, targets: Wires, relabel: bool) -> list[Op]:
    a, b = targets
    if "SWAP" in gate.name:
        ops = _parity_phase(controls, a, b, 1, gate.matrix[1][2]) if gate.name != "SWAP" else []
        return ops if relabel else [*ops, ((b,), a, X), ((*controls, a), b, X), ((b,), a, X)]
    even, _, _, odd = _matrix("Rz", gate.angles)
    ops = _parity_phase(controls, a, b, even, odd)
    if gate.name == "RZZ":
        return ops
    basis = H if gate.name == "RXX" else _matrix("SX", ())
    back = adjoint(basis)
    return [((), a, basis), ((), b, basis), *ops, ((), a, back), ((), b, back)]


def _parity_phase(controls: Wires, a: int, b: int, even: complex, odd: complex) -> list[Op]:
    return [(controls, b, (even, 0, 0, odd)), ((*controls, a), b, (odd / even, 0, 0, even / odd))]
