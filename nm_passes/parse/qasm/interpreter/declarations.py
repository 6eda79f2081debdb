"""Declarations of qubits, bits, variables and aliases."""

import re

from nm_core import ir
from nm_core.diagnostics import error, phrase
from nm_core.source import Source, Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.expressions import ExpressionParser
from nm_passes.parse.qasm.grammar.scanner import over_limit
from nm_passes.parse.qasm.interpreter import values
from nm_passes.parse.qasm.interpreter.assignments import fill
from nm_passes.parse.qasm.interpreter.evaluation import Evaluator
from nm_passes.parse.qasm.interpreter.state import MOST_WIRES, Cell, State, Variable, bits_in
from nm_passes.parse.qasm.interpreter.subroutines import declare_value
from nm_passes.parse.qasm.interpreter.values import Qubits, Runtime, Type, Value

_PHYSICAL = re.compile(r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|\$0*([0-9]{1,9})")


class Declarations:
    """Makes variables, and keeps the program's registers in the order declared."""

    def __init__(self, state: State, evaluator: Evaluator) -> None:
        self._state = state
        self._evaluator = evaluator
        self.width = 0
        self.registers: list[ir.Register] = []
        self._bit_registers: dict[ir.Register, list[Cell]] = {}
        self.inputs: dict[str, tuple[float, ...]] = {}
        self._is_physical = False

    def declare(self, node: syntax.Declaration) -> None:
        state, evaluator = self._state, self._evaluator
        kind = evaluator.type(node.type)
        if kind.kind == "qubit":
            self._qubits(node, kind)
        elif node.qualifier == "input":
            declare_value(state, node.name, kind, self._input(node, kind), True)
        elif kind.kind == "bit" and kind.dimensions is None and node.qualifier != "const":
            self._bits(node, kind)
        else:
            value = (
                evaluator.converted(node.value, kind)
                if node.value
                else values.zero_of(kind, node.span)
            )
            constant = node.qualifier == "const"
            if constant and values.runtime_parts(value):
                raise error("qasm.not-known", (node.value or node).span)
            declare_value(state, node.name, kind, state.keep(value, node.span), constant)

    def alias(self, node: syntax.Alias) -> None:
        state, evaluator = self._state, self._evaluator
        if cells := evaluator.cells(node.value):
            state.charge(len(cells), node.span)
            state.declare(
                node.name, Variable(Type("bit", len(cells)), cells, False, node.name.span)
            )
            return
        qubits = evaluator.qubits(node.value)
        if len(set(qubits.wires)) != len(qubits.wires):
            raise error("qasm.repeated-index", node.value.span)
        declare_value(state, node.name, Type("qubit"), qubits, True)

    def physical(self, node: syntax.Name) -> Value:
        """`$n` is qubit n of a device with as many qubits as the file's highest number needs."""
        if self._state.frame.kind == "gate":
            raise error("qasm.not-visible", node.span, name=node.name)
        if self.registers and not self._is_physical:
            raise error("qasm.unsupported-mixture", node.span)
        if len(node.name) > 10:
            raise over_limit("qasm.too-wide", node.span, limit=MOST_WIRES)
        wire = int(node.name[1:])
        if wire >= self.width:
            numbers = _PHYSICAL.findall(node.span.source.text)
            self._widen(max(wire, *map(int, filter(None, numbers))) + 1, node.span)
            self.registers, self._is_physical = [ir.Register("q", 0, self.width)], True
        qubit = Qubits((wire,), True)
        self._state.globals.names[node.name] = Variable(
            Type("qubit"), [Cell(qubit)], True, node.span
        )
        return qubit

    def outcome(self) -> tuple[ir.Expr | None, tuple[ir.Register, ...]]:
        """The program's bits as they end, and the registers that the IR's bits still hold.

        The IR has no assignment, so a register that was assigned lives only in the result.
        """
        ends = {
            register: tuple(map(values.expr_of, bits_in(cells).items))
            for register, cells in self._bit_registers.items()
        }
        bits = tuple(bit for end in ends.values() for bit in end)
        held = tuple(r for r, end in ends.items() if end == ir.bit_string(r.indices).operands)
        return ir.Apply("bits", bits) if bits else None, held

    def assignments(self) -> dict[int, Span]:
        """Where each of the program's bits was last assigned, by its place among them all."""
        cells = (cell for cells in self._bit_registers.values() for cell in cells)
        return {place: cell.assigned_at for place, cell in enumerate(cells) if cell.assigned_at}

    def _widen(self, width: int, span: Span) -> None:
        if width > MOST_WIRES:
            raise over_limit("qasm.too-wide", span, limit=MOST_WIRES)
        self.width = width

    def _qubits(self, node: syntax.Declaration, kind: Type) -> None:
        if self._state.scope is not self._state.globals:
            raise error("qasm.not-global", node.span)
        if node.qualifier or node.value or kind.dimensions is not None:
            raise error("qasm.qubit-declaration", node.span)
        if self._is_physical:
            raise error("qasm.unsupported-mixture", node.span)
        register = ir.Register(node.name.name, self.width, kind.width or 1)
        self._widen(self.width + register.size, node.span)
        self.registers.append(register)
        declare_value(self._state, node.name, kind, Qubits(register.indices, not kind.width), True)

    def _bits(self, node: syntax.Declaration, kind: Type) -> None:
        state = self._state
        slots = state.fresh_bits(kind.width or 1, node.span)
        cells = [Cell(Runtime(ir.Bit(slot)), slot) for slot in slots]
        if node.value:
            fill(self._evaluator, cells, node.value, node.span)
        state.declare(node.name, Variable(kind, cells, False, node.name.span))
        if state.scope is state.globals:
            self._bit_registers[ir.Register(node.name.name, slots.start, len(slots))] = cells

    def _input(self, node: syntax.Declaration, kind: Type) -> Value:
        state, name = self._state, node.name.name
        if state.scope is not state.globals:
            raise error("qasm.not-global", node.span)
        given = state.context.options.params.get(name)
        if given is None:
            raise error("qasm.no-input", node.span, name=name)
        value: Value
        if isinstance(given, str):
            text = given.replace("[", "{").replace("]", "}")
            parser = ExpressionParser(Source(text, f"--param {name}"), 3, state.profile)
            expression = parser.expression()
            if parser.kind != "end":
                raise parser.unexpected(phrase("qasm.the-end"))
            value = self._evaluator.converted(expression, kind)
        else:
            value = given if isinstance(given, int | float) else tuple(given)
        parts = value if isinstance(value, tuple) else (value,)
        self.inputs[name] = tuple(values.known_real(part, node.span) for part in parts)
        return values.convert(value, kind, node.span)
