"""The rules that all IR obeys, checked where it comes from a plugin or from text."""

import inspect
import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, TypeVar, get_args

from nm_core import ir
from nm_core.diagnostics import Phrase, phrase
from nm_core.gates import GATES
from nm_core.profiles import MOST_SHOTS
from nm_core.semantics.operators import OPERATORS
from nm_core.source import Span

Item = TypeVar("Item")


class Malformed(Exception):
    def __init__(self, key: str, **arguments: object) -> None:
        self.reason: Phrase = phrase(f"plugin.ir-{key}", **arguments)
        self.routine = ""
        self.span: Span | None = None


def check_module(module: ir.Module, sound: Collection[ir.Routine] = ()) -> None:
    """Raises `Malformed` at the first broken rule. Routines known to be `sound` are passed over."""
    for entry in (*filter(None, [module.main]), *_tuple(module.tests)):
        _require(entry, ir.Entry)
    pending = [*_tuple(module.roots), *(entry.routine for entry in module.entries)]
    seen, checkers = set(sound), []
    while pending:
        _require(routine := pending.pop(), ir.Routine)
        if routine not in seen:
            seen.add(routine)
            checkers.append(checker := _Checker(routine))
            checker.check()
            pending += routine.callees
    for checker in checkers:
        checker.check_unitary_callees()
    for entry in module.entries:
        _check_entry(entry)
    allowed = Counter(routine.name for routine in sound)
    for name, count in Counter(routine.name for routine in module.routines).items():
        if count > max(allowed[name], 1):
            raise Malformed("same-name", name=name)


def check_obligations(module: ir.Module) -> None:
    """Raises `Malformed` unless each names an oracle and a routine of the module."""
    routines = {routine.name: routine for routine in module.routines}
    for duty in _tuple(module.obligations):
        _require(duty, ir.Obligation)
        oracle = routines.get(duty.oracle)
        if not (oracle and oracle.contract and duty.algorithm in routines):
            fault = Malformed("obligation", oracle=duty.oracle, algorithm=duty.algorithm)
            fault.span = duty.span
            raise fault


class _Checker:
    def __init__(self, routine: ir.Routine) -> None:
        self._routine = routine
        self._span = routine.span
        self._unitary_calls: list[ir.Call] = []

    def check(self) -> None:
        routine = self._routine
        try:
            _indices((routine.width, routine.bit_count), math.inf, "size", distinct=False)
            _check_registers(routine.registers, routine.width, "wire")
            if contract := routine.contract:
                self._wires(contract.inputs, contract.outputs, contract.clean)
                if contract.kind not in get_args(ir.OracleKind):
                    raise Malformed("wrong-type", value=repr(contract.kind), expected="OracleKind")
                if contract.implements is not None:
                    _check_expression(contract.implements, routine.width)
            pending = [(routine.body, frozenset[int](), contract is not None)]
            while pending:
                body, controls, unitary = pending.pop()
                for op in _tuple(body):
                    _require(op, ir.Operation)
                    self._span = op.span or routine.span
                    if overlap := controls.intersection(self._operands(op, unitary)):
                        raise Malformed("touches-control", wire=min(overlap))
                    if type(op) is not ir.Gate:
                        inner = controls.union(op.controls if type(op) is ir.Controlled else ())
                        modified = isinstance(op, ir.Adjoint | ir.Controlled | ir.Within)
                        pending += [(block, inner, unitary or modified) for block in ir.blocks(op)]
        except Malformed as fault:
            fault.routine, fault.span = routine.name, self._span
            raise

    def check_unitary_callees(self) -> None:
        for call in self._unitary_calls:
            if not call.routine.budget.is_unitary:
                fault = Malformed("not-unitary", name=call.routine.name)
                fault.routine, fault.span = self._routine.name, call.span
                raise fault

    def _operands(self, op: ir.Operation, unitary: bool) -> ir.Wires:
        """Checks one operation but for its blocks, and gives the wires that it acts on."""
        if unitary and isinstance(op, ir.Measure | ir.Reset | ir.If | ir.Assert):
            raise Malformed("not-unitary", name=type(op).__name__)
        bit_count = self._routine.bit_count
        match op:
            case ir.Gate():
                _check_gate(op)
                return self._wires(op.targets, op.controls)
            case ir.Call():
                _require(op.routine, ir.Routine)
                _count(op.routine.name, "wires", op.wires, op.routine.width)
                _count(op.routine.name, "bits", op.bits, op.routine.bit_count)
                _indices(op.bits, bit_count, "bit", distinct=False)
                self._unitary_calls += [op] * unitary
                return self._wires(op.wires)
            case ir.Measure():
                _count("Measure", "bits", op.bits, len(self._wires(op.wires)))
                _indices(op.bits, bit_count, "bit")
            case ir.Reset():
                self._wires(op.wires)
            case ir.Barrier():
                _indices(_tuple(op.wires), self._routine.width, "wire", distinct=False)
            case ir.Controlled():
                return self._wires(op.controls)
            case ir.Repeat() | ir.Loop():
                _indices((op.count,), math.inf, "size")
            case ir.If() | ir.Assert():
                _check_expression(op.condition, bit_count)
        return ()

    def _wires(self, *groups: ir.Wires) -> ir.Wires:
        wires: ir.Wires = sum(map(_tuple, groups), ())
        _indices(wires, self._routine.width, "wire")
        return wires


def _check_entry(entry: ir.Entry) -> None:
    results = entry.result, entry.collect.row if entry.collect else None
    for expr in (*filter(None, results), *(condition for condition, _ in entry.checks)):
        _check_expression(expr, entry.routine.bit_count)
    _check_registers(entry.bit_registers, entry.routine.bit_count, "bit")
    for runs in entry.shots, entry.collect and entry.collect.count:
        if runs is not None and not (type(runs) is int and 0 < runs <= MOST_SHOTS):
            raise Malformed("no-size", value=repr(runs))


def _check_registers(registers: tuple[ir.Register, ...], limit: int, kind: str) -> None:
    for register in _tuple(registers):
        _require(register, ir.Register)
        _indices((register.start, register.size), math.inf, "size", distinct=False)
        _indices(register.indices[-1:], limit, kind)


def _check_gate(gate: ir.Gate) -> None:
    if gate.name not in GATES:
        raise Malformed("unknown-gate", name=gate.name, known=", ".join(GATES))
    _count(gate.name, "targets", gate.targets, GATES[gate.name].targets)
    _count(gate.name, "angles", gate.angles, GATES[gate.name].angles)
    for angle in gate.angles:
        if not isinstance(angle, float | int) or not math.isfinite(angle):
            raise Malformed("bad-angle", value=repr(angle))


def _check_expression(expr: ir.Expr, bit_count: int) -> None:
    for node in ir.subexpressions(expr):
        _require(node, ir.Expr)
        if type(node) is ir.Bit:
            _indices((node.index,), bit_count, "bit")
        elif type(node) is ir.Apply:
            if node.operator not in OPERATORS:
                raise Malformed("unknown-operator", name=node.operator)
            if not _takes(node.operator, count := len(_tuple(node.operands))):
                raise Malformed("operands", name=node.operator, count=count)


@cache
def _takes(operator: str, count: int) -> bool:
    try:
        inspect.signature(OPERATORS[operator]).bind(*range(count))
    except TypeError:
        return False
    return count > 0 or operator == "bits"


def _count(name: str, field: str, values: tuple[object, ...], expected: int) -> None:
    if len(_tuple(values)) != expected:
        raise Malformed("count", name=name, field=field, found=len(values), expected=expected)


def _indices(indices: Iterable[int], limit: float, kind: str, distinct: bool = True) -> None:
    seen = set()
    for index in indices:
        if type(index) is not int:
            raise Malformed("wrong-type", value=type(index).__name__, expected="int")
        if not 0 <= index < limit:
            raise Malformed(f"no-{kind}", value=repr(index), limit=limit)
        if distinct and index in seen:
            raise Malformed(f"{kind}-twice", value=index)
        seen.add(index)


def _tuple(values: tuple[Item, ...]) -> tuple[Item, ...]:
    # A list could change after its routine's digest was taken.
    if type(values) is not tuple:
        raise Malformed("wrong-type", value=type(values).__name__, expected="tuple")
    return values


def _require(value: object, kind: Any) -> None:
    # Not `isinstance`: the prover and the backends might each read a subclass in their own way.
    if type(value) not in (get_args(kind) or (kind,)):
        expected = {ir.Operation: "Operation", ir.Expr: "Expr"}.get(kind) or kind.__name__
        raise Malformed("wrong-type", value=type(value).__name__, expected=expected)
