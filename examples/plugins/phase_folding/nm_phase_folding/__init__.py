"""The pass `fold-phases`: merges the T gates that act on the same parity of qubits.

Between Hadamards, each wire of a circuit of X, CNOT and phase gates holds an XOR of earlier values.
Phases on the same XOR add up wherever they stand (Amy, Maslov and Mosca, arXiv:1303.2042).
"""

import math
from collections.abc import Iterable, Iterator
from itertools import count

import nm_core as nm
from nm_core import ir

NM_API = 1

EIGHTHS = {"T": 1, "S": 2, "Z": 4, "Sdg": 6, "Tdg": 7}
GATES_FOR_EIGHTHS = ("", "T", "S", "S T", "Z", "Z T", "Sdg", "Tdg")

# A Toffoli from wires 0 and 1 to wire 2.
TOFFOLI = (
    *(("H", 2), ("T", 0), ("T", 1), ("T", 2), ("X", 1, 0), ("Tdg", 1), ("X", 1, 0)),
    *(("X", 2, 0), ("Tdg", 2), ("X", 2, 1), ("T", 2), ("X", 2, 0), ("Tdg", 2), ("X", 2, 1)),
    ("H", 2),
)


@nm.compiler_pass(rewrites="module")
def fold_phases(module: ir.Module, *, inline: int = 10_000) -> ir.Module:
    """Looks through calls, loops and modifiers of up to `inline` gates. Oracles stay called."""
    algorithms = {duty.algorithm for duty in module.obligations}

    def may_open(op: ir.Operation) -> bool:
        size = ir.budget_of([op])
        called = ir.reachable(call.routine for call in ir.walk([op]) if isinstance(call, ir.Call))
        is_plain = not any(r.contract or r.name in algorithms for r in called)
        return size.is_unitary and size.gates <= inline and is_plain

    def improve(block: ir.Body) -> Iterable[ir.Operation]:
        opened = (part for op in block for part in (nm.flatten([op]) if may_open(op) else [op]))
        expanded = [part for op in opened for part in without_toffoli(op)]
        result = folded(expanded)
        return result if t_count(result) < t_count(expanded) else block

    return ir.map_blocks(module, improve)


def without_toffoli(op: ir.Operation) -> Iterator[ir.Operation]:
    if not (isinstance(op, ir.Gate) and op.name == "X" and len(op.controls) == 2):
        yield op
        return
    wires = op.controls + op.targets
    for name, target, *controls in TOFFOLI:
        yield ir.Gate(name, (wires[target],), tuple(wires[c] for c in controls), span=op.span)


def folded(body: list[ir.Operation]) -> list[ir.Operation]:
    fresh = count()
    held: dict[int, tuple[frozenset[int], bool]] = {}  # By wire: an XOR, and whether it is negated.
    first: dict[frozenset[int], tuple[int, bool]] = {}  # By XOR: its first phase gate, likewise.
    eighths: dict[int, int] = {}  # By position in the body: the phase that stays there.
    overall = 0

    def value(wire: int) -> tuple[frozenset[int], bool]:
        return held.get(wire) or held.setdefault(wire, (frozenset([next(fresh)]), False))

    for position, op in enumerate(body):
        match op:
            case ir.Gate(name, (wire,), ()) if name in EIGHTHS:
                xor, negated = value(wire)
                home, negated_there = first.setdefault(xor, (position, negated))
                turn = EIGHTHS[name]
                if negated != negated_there:
                    # A phase where a bit is 0 is a global phase, less the same phase where it is 1.
                    overall, turn = overall + turn, -turn
                eighths[position] = 0
                eighths[home] += turn
            case ir.Gate("X", (wire,), ()):
                held[wire] = value(wire)[0], not value(wire)[1]
            case ir.Gate("X", (wire,), (control,)):
                (a, a_negated), (b, b_negated) = value(wire), value(control)
                held[wire] = a ^ b, a_negated != b_negated
            case ir.Gate(_, targets):
                for wire in targets:
                    held.pop(wire, None)
            case _:
                held.clear()

    result: list[ir.Operation] = []
    for position, op in enumerate(body):
        if position in eighths and isinstance(op, ir.Gate):
            names = GATES_FOR_EIGHTHS[eighths[position] % 8].split()
            result += (ir.Gate(name, op.targets, span=op.span) for name in names)
        else:
            result.append(op)
    if overall % 8:
        result.append(ir.Gate("GPhase", (), angles=(overall % 8 * math.pi / 4,)))
    return result


def t_count(body: Iterable[ir.Operation]) -> int:
    return sum(isinstance(op, ir.Gate) and op.name in ("T", "Tdg") for op in body)


@nm.hookimpl
def nm_monomorphize() -> list[nm.Pass]:
    return [fold_phases]
