"""The lints that need the concrete routines. A generic is flagged only if all its instances are."""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import xor
from random import Random
from typing import TYPE_CHECKING

from nm_core import Diagnostic, ir
from nm_core.diagnostics import diagnostic
from nm_core.running.survey import MOVING, Targets
from nm_core.verdicts import Proof
from nm_passes.estimating.counts import GateCounter
from nm_passes.names import Declaration, Names
from nm_passes.notation import wires_label
from nm_passes.parse.nm import syntax

if TYPE_CHECKING:
    from nm_passes.logic import Function

_CUBES = 64


def circuit_lints(
    names: Names, module: ir.Module, proofs: Mapping[str, Proof]
) -> Iterator[Diagnostic]:
    instances: dict[int, list[ir.Routine]] = {}
    for routine in module.routines:
        if routine.span and routine.span.source is names.file.source:
            instances.setdefault(routine.span.start, []).append(routine)
    flipped, idle = Targets(MOVING), _IdleWires()
    for declaration in names.declarations:
        owner = declaration.owner
        if owner is None or declaration.name.text.startswith("_"):
            continue
        routines = instances.get(owner.name.start, [])
        match declaration.node:
            case syntax.Binding(value=syntax.Allocation()) if declaration in names.uses:
                unused = [idle.in_register(routine, declaration.name.text) for routine in routines]
                if unused and all(unused):
                    qubits = wires_label(routines[-1], unused[-1])
                    yield diagnostic("lint.unused-qubits", declaration.span, qubits=qubits)
            case syntax.Parameter(type=syntax.TypeName(name="CleanAncilla")):
                found = [_scratch(declaration, r, flipped, proofs.get(r.name)) for r in routines]
                if found and all(found):
                    yield from filter(None, found[-1:])


class _IdleWires:
    """Handing a qubit to a routine is a use of it."""

    def __init__(self) -> None:
        self._registers: dict[ir.Routine, dict[str, set[int]]] = {}

    def in_register(self, routine: ir.Routine, name: str) -> set[int]:
        if routine not in self._registers:
            used = {wire for op in ir.walk(routine.body) for wire in _wires(op)}
            self._registers[routine] = {r.name: set(r.indices) - used for r in routine.registers}
        idle = self._registers[routine]
        # A second register of one name is numbered, and then which is which cannot be told.
        return set() if f"{name}_2" in idle else idle.get(name, set())


def _wires(op: ir.Operation) -> ir.Wires:
    if isinstance(op, ir.Gate):
        return op.targets + op.controls
    if isinstance(op, ir.Controlled):
        return op.controls
    return op.wires if isinstance(op, ir.Call | ir.Measure | ir.Reset) else ()


def _scratch(
    parameter: Declaration, oracle: ir.Routine, flipped: Targets, proof: Proof | None
) -> Diagnostic | None:
    if oracle.contract is None:
        return None
    if idle := set(oracle.contract.clean) - flipped.of(oracle.body):
        qubits = wires_label(oracle, idle)
        return diagnostic("lint.idle-scratch", parameter.span, name=oracle.name, qubits=qubits)
    if proof and (gates := _direct_gates(oracle, proof)) is not None:
        return diagnostic("lint.avoidable-scratch", parameter.span, name=oracle.name, gates=gates)
    return None


def _direct_gates(oracle: ir.Routine, proof: Proof) -> int | None:
    """The length of a body with a gate for each term of the function, if that costs no more."""
    from nm_passes.explaining.functions import polynomials
    from nm_passes.logic import OutOfSteps
    from nm_passes.verify import function_of

    assert oracle.contract is not None
    try:
        function = function_of(oracle, proof)
        outputs = None if _is_surely_cubic(function) else polynomials(function)
    except OutOfSteps:
        return None
    degrees = [len(term) for terms in outputs or () for term in terms]
    if outputs is None or max(degrees, default=0) > 2 or len(degrees) > oracle.budget.gates:
        return None
    toffolis = degrees.count(2) if oracle.contract.kind == "xor" else 0
    return len(degrees) if toffolis <= GateCounter().of_routine(oracle).toffolis else None


def _is_surely_cubic(function: "Function") -> bool:
    """Over the corners of any cube of inputs, a function of degree two or less sums to zero."""
    from nm_passes.logic import simulate

    chance, patterns = Random(0), {}
    for variable in function.inputs:
        pattern = chance.getrandbits(_CUBES)
        for corners in (1, 2, 4):
            edge = chance.getrandbits(_CUBES)
            step = sum(edge << _CUBES * corner for corner in range(corners))
            pattern |= (pattern ^ step) << _CUBES * corners
        patterns[variable] = pattern
    columns = simulate(function.graph, function.outputs, patterns, 8 * _CUBES)
    sums = (reduce(xor, (column >> _CUBES * corner for corner in range(8))) for column in columns)
    return any(total % (1 << _CUBES) for total in sums)
