"""`def`: a shared routine for each set of known arguments, and inline code for any other call."""

import math
from collections.abc import Callable, Sequence

from msgspec import Struct

from nm_core import ir
from nm_core.diagnostics import CompileError, error
from nm_core.source import Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.interpreter import values
from nm_passes.parse.qasm.interpreter.gates import called_here
from nm_passes.parse.qasm.interpreter.state import (
    Cell,
    Frame,
    Instance,
    Scope,
    State,
    Variable,
    redefinition,
)
from nm_passes.parse.qasm.interpreter.values import Bits, Qubits, Runtime, Sized, Type, Value

_CALL_STEPS = 30


class Exit(Struct, frozen=True):
    """How a block was left early."""

    kind: str
    span: Span
    value: Value | None = None


class Subroutines:
    """`run` executes a body, and `resolve` evaluates a type."""

    def __init__(
        self,
        state: State,
        run: Callable[[syntax.Statements], Exit | None],
        resolve: Callable[[syntax.TypeName], Type],
    ) -> None:
        self._state = state
        self._run = run
        self._resolve = resolve
        self._signatures: dict[str, tuple[list[Type], Type | None]] = {}
        self._instances: dict[object, tuple[Instance, Value | None]] = {}
        self._results: dict[object, Value | None] = {}
        self._active: list[str] = []

    def define(self, node: syntax.Subroutine) -> None:
        name = node.name.name
        if earlier := self._state.subroutines.get(name):
            raise redefinition(node.name, earlier.name.span)
        for parameter in node.parameters:
            if parameter.type.dimensions is not None and not parameter.qualifier:
                raise error("qasm.array-parameter", parameter.span)
        types = [self._resolve(parameter.type) for parameter in node.parameters]
        self._signatures[name] = types, self._resolve(node.returns) if node.returns else None
        self._state.subroutines[name] = node

    @property
    def returns(self) -> Type | None:
        """The type that the running subroutine gives back."""
        return self._signatures[self._active[-1]][1]

    @property
    def is_running(self) -> bool:
        return bool(self._active)

    def call(self, name: str, given: Sequence[tuple[Value, Span]], span: Span) -> Value | None:
        state, node = self._state, self._state.subroutines[name]
        types, _ = self._signatures[name]
        if state.frame.kind == "gate" and any(kind.kind == "qubit" for kind in types):
            raise error("qasm.not-unitary", span)
        if len(given) != len(types):
            raise error("qasm.argument-count", span, name=name, wanted=len(types), found=len(given))
        arguments = [values.convert(v, to, at) for (v, at), to in zip(given, types, strict=True)]
        wires = tuple(wire for a in arguments if isinstance(a, Qubits) for wire in a.wires)
        state.charge(_CALL_STEPS + len(wires) + sum(map(_size, arguments)), span)
        if len(set(wires)) != len(wires):
            raise error("qasm.overlap", span, name=name)
        if values.runtime_parts(tuple(arguments)) or self._sees_qubits(name):
            return self._enter(node, arguments, None, span)
        key = name, repr([argument for argument in arguments if not isinstance(argument, Qubits)])
        if not wires:
            return self._computed(key, node, arguments, span)
        if key not in self._instances:
            self._instances[key] = self._build(node, arguments, span)
        return self._invoke(*self._instances[key], wires, span)

    def _computed(
        self, key: object, node: syntax.Subroutine, arguments: Sequence[Value], span: Span
    ) -> Value | None:
        """A function of known values alone is worked out once."""
        if key in self._results:
            return self._results[key]
        size = self._state.frame.size
        result = self._enter(node, arguments, None, span)
        if self._state.frame.size == size and not values.runtime_parts(result):
            self._results[key] = result
        return result

    def _sees_qubits(self, name: str) -> bool:
        """Whether it may reach the program's qubits by name, itself or through another."""
        state, pending, seen = self._state, [name], {name}
        while pending:
            node = state.subroutines[pending.pop()]
            state.charge(len(node.mentions), node.span)
            own = {parameter.name.name for parameter in node.parameters}
            for word in node.mentions - own:
                variable = state.globals.names.get(word)
                if word[0] == "$" or (variable and variable.type.kind == "qubit"):
                    return True
                if word in state.subroutines and word not in seen:
                    seen.add(word)
                    pending.append(word)
        return False

    def _build(
        self, node: syntax.Subroutine, arguments: Sequence[Value], span: Span
    ) -> tuple[Instance, Value | None]:
        registers: list[ir.Register] = []
        local, width = [], 0
        for parameter, argument in zip(node.parameters, arguments, strict=True):
            if isinstance(argument, Qubits):
                registers.append(ir.Register(parameter.name.name, width, len(argument.wires)))
                width += len(argument.wires)
                argument = Qubits(registers[-1].indices, argument.single)
            local.append(argument)
        name, frame = self._state.routine_name(node.name.name, span), Frame("def", width)
        result = self._enter(node, local, frame, span)
        origin = ir.Origin(node.name.name, "def", span=node.name.span, called_at=span)
        body = tuple(frame.ops)
        routine = ir.Routine(name, width, body, tuple(registers), frame.bit_count, origin=origin)
        return frame.finished(routine), result

    def _invoke(
        self, instance: Instance, result: Value | None, wires: ir.Wires, span: Span
    ) -> Value | None:
        state, frame = self._state, self._state.frame
        bits = tuple(state.fresh_bits(instance.routine.bit_count, span))
        state.grow(instance.size, span)
        frame.ops.append(ir.Call(instance.routine, wires, bits, span))
        frame.shift = math.remainder(frame.shift + instance.shift, math.tau)
        frame.learn_from(instance)
        return None if result is None else _renamed(state.admit(result, span), bits)

    def _enter(
        self, node: syntax.Subroutine, arguments: Sequence[Value], frame: Frame | None, span: Span
    ) -> Value | None:
        state, name = self._state, node.name.name
        types, returns = self._signatures[name]
        with state.inside(Scope(state.globals, sealed=True), frame):
            state.descend(span)
            for parameter, kind, value in zip(node.parameters, types, arguments, strict=True):
                constant = bool(parameter.qualifier)
                declare_value(state, parameter.name, kind, state.keep(value, span), constant)
            self._active.append(name)
            try:
                left = self._run(node.body)
            except CompileError as refusal:
                raise called_here(refusal, name, span) from None
            finally:
                self._active.pop()
        if left and left.kind != "return":
            raise error("qasm.misplaced", left.span, name=left.kind)
        if returns and (left is None or left.value is None):
            raise error("qasm.no-value", span, name=name)
        return left.value if left else None


def declare_value(
    state: State, name: syntax.Name, kind: Type, value: Value, constant: bool
) -> None:
    """Declares a parameter, a loop variable or any other variable that starts with a value."""
    cells = [Cell(item) for item in value.items] if isinstance(value, Bits) else [Cell(value)]
    state.declare(name, Variable(kind, cells, constant or kind.kind == "qubit", name.span))


def _size(value: Value) -> int:
    return 8 + sum(map(_size, value)) if isinstance(value, tuple) else 8


def _renamed(value: Value, bits: Sequence[int]) -> Value:
    def number(item: values.Integer) -> values.Integer:
        if isinstance(item, Runtime):
            return Runtime(ir.rename_bits(item.expr, bits), item.size, item.depth)
        return item

    match value:
        case Runtime():
            return number(value)
        case Sized():
            return Sized(number(value.number), value.width, value.signed)
        case Bits():
            return Bits(tuple(map(number, value.items)))
        case tuple():
            return tuple(_renamed(item, bits) for item in value)
    return value
