"""Runs plain statements, working out once for a scope what each operand means.

It only ever declines: whatever is unusual or wrong is read again in full, which reports it.
"""

from collections.abc import Callable, Iterator

from nm_core import ir
from nm_core.diagnostics import CompileError
from nm_core.gates import Angles
from nm_core.source import Span
from nm_passes.parse.qasm.grammar.syntax import Form
from nm_passes.parse.qasm.interpreter.evaluation import Evaluator
from nm_passes.parse.qasm.interpreter.gates import Gates, controls_of
from nm_passes.parse.qasm.interpreter.standard import SHIFTS, Standard
from nm_passes.parse.qasm.interpreter.state import Cell, Variable
from nm_passes.parse.qasm.interpreter.values import Qubits


class PlainRunner:
    """`in_full` parses the statement at a span, and runs it."""

    def __init__(self, evaluator: Evaluator, gates: Gates, in_full: Callable[[Span], None]) -> None:
        self._state = evaluator.state
        self._evaluator = evaluator
        self._gates = gates
        self._in_full = in_full
        self._shifts = SHIFTS[self._state.version]

    def run(self, statements: Iterator[tuple[Form, Span]]) -> None:
        """After a mistake, the iterator holds the statements that are left."""
        state = self._state
        frame, known, most = state.frame, state.scope.wires, state.profile.gates
        for form, span in statements:
            angles = form.angles
            if not isinstance(angles, tuple):
                if (reals := self._evaluator.faultless_reals(angles.expressions)) is None:
                    self._in_full(span)
                    continue
                angles = reals
            if form.meant_in is not known and not self._is_base_gate(form, angles, span):
                continue
            base, targets, controls, shift = form.meaning
            frame.ops.append(ir.Gate(base, targets, controls, angles, span))
            frame.size += 1
            if frame.size > most:
                state.grow(0, span)
            if shift:
                frame.add_shift(shift(*angles), span)

    def _is_base_gate(self, form: Form, angles: Angles, span: Span) -> bool:
        """Notes what a form means if it is one gate of the IR. Any other is run here."""
        gate, modifiers = self._gates.known.get(form.name), form.modifiers
        wires = gate and self._wires(form.operands.split(","), span)
        if not (gate and wires and len(angles) == gate.angles):
            self._run_other(form, span)
        elif len(wires) != gate.qubits + (controls_of(modifiers) if modifiers else 0):
            self._in_full(span)
        elif type(gate) is not Standard or not gate.base or modifiers:
            self._gates.place(form.name, gate, modifiers, angles, wires, span)
        else:
            cut = gate.controls
            form.meaning = gate.base, wires[cut:], wires[:cut], self._shifts.get(form.name)
            form.meant_in = self._state.scope.wires
            return True
        return False

    def _run_other(self, form: Form, span: Span) -> None:
        state, operands = self._state, form.operands.split(",")
        cell = self._cell(operands.pop(), span) if form.name == "measure" else None
        wires = self._wires(operands, span)
        if wires and cell:
            state.measure(wires, (cell,), span)
        elif wires and form.name == "reset":
            state.reset(wires, span)
        elif wires and form.name == "barrier":
            state.barrier(wires, span)
        else:
            self._in_full(span)

    def _wires(self, operands: list[str], span: Span) -> ir.Wires | None:
        """The qubits of some operands, if each is one qubit and no two are the same."""
        known = self._state.scope.wires
        try:
            wires = tuple(map(known.__getitem__, operands))
        except KeyError:
            if not all(operand in known or self._learn(operand, span) for operand in operands):
                return None
            wires = tuple(map(known.__getitem__, operands))
        return wires if len(wires) < 2 or len(set(wires)) == len(wires) else None

    def _learn(self, operand: str, span: Span) -> bool:
        variable, index = self._variable(operand, span)
        qubits = variable and variable.cells[0].value
        if not isinstance(qubits, Qubits) or (index is None and not qubits.single):
            return False
        if (place := index or 0) >= len(qubits.wires):
            return False
        self._state.scope.wires[operand] = qubits.wires[place]
        return True

    def _cell(self, operand: str, span: Span) -> Cell | None:
        variable, index = self._variable(operand, span)
        if variable is None or variable.constant or not variable.is_bits:
            return None
        cells = variable.cells if index is None else variable.cells[index : index + 1]
        return cells[0] if len(cells) == 1 else None

    def _variable(self, operand: str, span: Span) -> tuple[Variable | None, int | None]:
        name, _, index = operand.strip().partition("[")
        try:
            return self._state.find(name, span), int(index[:-1]) if index else None
        except CompileError:
            return None, None
