"""Reads a Cirq circuit into the IR. `LineQubit(i)` is qubit i, and any other qubit is a label."""

import cmath
import math
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import cirq
import sympy

from nm_core import Context, ir
from nm_core.diagnostics import CompileError, error
from nm_core.ir import Body, Gate, Wires
from nm_core.reading import ReadModule, modifiers
from nm_core.reading.builder import Builder, located, power_of, real
from nm_core.reading.matrices import WIDEST_CHECK, WIDEST_MATRIX, matrix_gates, missing_phase

_POWERS = {
    cirq.XPowGate: ("X", 0),
    cirq.YPowGate: ("Y", 0),
    cirq.ZPowGate: ("Z", 0),
    cirq.HPowGate: ("H", 0),
    cirq.CXPowGate: ("X", 1),
    cirq.CZPowGate: ("Z", 1),
    cirq.CCXPowGate: ("X", 2),
    cirq.CCZPowGate: ("Z", 2),
}
"""Powers of a base gate under controls, with the eigenvalues 1 and e^(i pi t)."""
_POWERS |= dict.fromkeys((type(cirq.X), cirq.Rx), ("X", 0))
_POWERS |= dict.fromkeys((type(cirq.Y), cirq.Ry), ("Y", 0))
_POWERS |= dict.fromkeys((type(cirq.Z), cirq.Rz), ("Z", 0))
_EXCHANGES = {cirq.XXPowGate: "RXX", cirq.YYPowGate: "RYY", cirq.ZZPowGate: "RZZ"}
_ROOTS = {
    ("X", 0.5): "SX",
    ("X", 1.5): "SXdg",
    ("Z", 0.5): "S",
    ("Z", 1.5): "Sdg",
    ("Z", 0.25): "T",
    ("Z", 1.75): "Tdg",
}
_RELATIONS = {
    sympy.Eq: "==",
    sympy.Ne: "!=",
    sympy.Lt: "<",
    sympy.Le: "<=",
    sympy.Gt: ">",
    sympy.Ge: ">=",
    sympy.And: "&&",
    sympy.Or: "||",
    sympy.Not: "!",
    sympy.Add: "+",
    sympy.Mul: "*",
}


def read(circuit: Any, context: Context) -> ir.Module:
    if isinstance(circuit, cirq.Gate):
        circuit = circuit.on(*cirq.LineQid.for_gate(circuit))
    if isinstance(circuit, cirq.Operation | cirq.Moment):
        circuit = cirq.Circuit(circuit)
    if not isinstance(circuit, cirq.AbstractCircuit):
        raise error("reader.not-a-circuit", type=type(circuit).__name__)
    qubits = sorted(circuit.all_qubits())
    for qubit in qubits:
        if qubit.dimension != 2:
            raise error("reader.qudit", name=qubit)
    builder = Builder(context)
    empty = builder.numbering(map(_identify, qubits))
    wires = {qubit: wire for wire, qubit in enumerate(empty.qubits)}
    reader = _Reader(builder)
    body = reader.body(circuit.all_operations(), {q: wires[_identify(q)] for q in qubits})
    routine = builder.main(len(wires), body, empty.routine.registers, reader.bit_count)
    result = ir.bit_string(range(reader.bit_count)) if reader.bit_count else None
    main = ir.Entry("main", routine, result, bit_registers=tuple(reader.bit_registers))
    return ReadModule("circuit", main, labels=empty.labels, is_open=True, identify=_identify)


def _identify(qubit: Any) -> Hashable | None:
    if isinstance(qubit, cirq.LineQubit | cirq.LineQid) and qubit.x >= 0:
        return int(qubit.x)
    return qubit if isinstance(qubit, cirq.Qid) else None


class _Reader:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._defined: dict[int, tuple[object, ir.Routine]] = {}
        """By identity, as some of Cirq's gates are equal whatever their global phases."""
        self._records: dict[str, list[range]] = {}
        self.bit_registers: list[ir.Register] = []
        self.bit_count = 0

    def body(self, operations: Iterable[Any], wire_of: Mapping[Any, int]) -> Body:
        ops: list[ir.Operation] = []
        for index, op in enumerate(operations):
            try:
                ops += self._operation(op.untagged, wire_of)
            except CompileError as refusal:
                raise located(refusal, index, _name(op.untagged)) from None
        self._builder.step(len(ops))
        return tuple(ops)

    def _operation(self, op: Any, wire_of: Mapping[Any, int]) -> Body:
        if isinstance(op, cirq.ClassicallyControlledOperation):
            tests = tuple(map(self._condition, sorted(op.classical_controls, key=str)))
            body = self._operation(op.without_classical_controls().untagged, wire_of)
            return (ir.If(tests[0] if len(tests) == 1 else ir.Apply("&&", tests), body),)
        if isinstance(op, cirq.CircuitOperation):
            with self._builder.nested("CircuitOperation"):
                return self._subcircuit(op, wire_of)
        wires = tuple([wire_of[qubit] for qubit in op.qubits])
        if isinstance(op, cirq.ControlledOperation):
            body = self._operation(op.sub_operation.untagged, wire_of)
            return _under(body, wires[: len(op.controls)], op.control_values)
        gate = op.gate
        if isinstance(gate, cirq.ControlledGate):
            count = gate.num_controls()
            body = self._operation(gate.sub_gate.on(*op.qubits[count:]), wire_of)
            return _under(body, wires[:count], gate.control_values)
        if (direct := _direct(gate, wires)) is not None:
            return direct
        if isinstance(gate, cirq.MeasurementGate) and not gate.confusion_map:
            return self._measurement(gate, wires)
        if isinstance(gate, cirq.ResetChannel):
            return (ir.Reset(wires),)
        owner = gate if isinstance(op, cirq.GateOperation) else op
        if id(owner) not in self._defined:
            name = _name(op)
            with self._builder.nested(name):
                if cirq.is_measurement(op) and not isinstance(gate, cirq.MeasurementGate):
                    return self.body(_parts(op, name, required=True) or (), wire_of)
                routine = self._builder.routine(name, len(wires), self._definition(op, name))
            self._defined[id(owner)] = owner, routine
        return (ir.Call(self._defined[id(owner)][1], wires),)

    def _definition(self, op: Any, name: str) -> Body:
        """Cirq promises a decomposition only up to a phase, so that is taken from the matrix."""
        if cirq.is_parameterized(op):
            raise error(
                "reader.unbound", name=name, value=", ".join(sorted(cirq.parameter_names(op)))
            )
        # Cirq's first qubit is the most significant bit of a matrix's index.
        places = {qubit: wire for wire, qubit in enumerate(op.qubits)}
        width, owner = len(places), op.gate if op.gate is not None else op
        is_cirqs = type(owner).__module__.startswith("cirq.")
        has_matrix = hasattr(owner, "_unitary_") or hasattr(owner, "_apply_unitary_")
        has_matrix = has_matrix and width <= WIDEST_MATRIX and cirq.has_unitary(op)
        by_matrix = has_matrix and is_cirqs and (width == 1 or isinstance(owner, cirq.MatrixGate))
        parts = None if by_matrix else _parts(op, name, required=not has_matrix)
        if parts is not None:
            body = self.body(parts, places)
            if ir.budget_of(body).measurements or ir.budget_of(body).conditions:
                raise error("reader.unsupported", name=name)
            if not has_matrix or width > WIDEST_CHECK:
                return body
            order = op.qubits[::-1]
            matrix = cirq.Circuit(op).unitary(qubit_order=order)
            if (phase := missing_phase(body, matrix)) is not None:
                return body + phase
            if not is_cirqs:
                raise error("reader.two-meanings", name=name)
        return matrix_gates(cirq.unitary(op), tuple(reversed(range(width))), name)

    def _subcircuit(self, op: Any, wire_of: Mapping[Any, int]) -> Body:
        if op.repeat_until is not None:
            raise error("reader.condition", text=op.repeat_until)
        count = real(op.repetitions, "CircuitOperation")
        circuit = op.circuit
        if cirq.is_measurement(circuit) or cirq.control_keys(circuit):
            with self._builder.unrolling(abs(int(count)), sum(map(len, circuit))):
                return self.body(op.mapped_circuit().all_operations(), wire_of)
        if op.param_resolver:
            circuit = cirq.resolve_parameters(circuit, op.param_resolver, recursive=False)
        qubits = sorted(circuit.all_qubits())
        if id(circuit) not in self._defined:
            body = self.body(circuit.all_operations(), {q: wire for wire, q in enumerate(qubits)})
            self._defined[id(circuit)] = (
                circuit,
                self._builder.routine("subcircuit", len(qubits), body),
            )
        wires = tuple([wire_of[op.qubit_map.get(qubit, qubit)] for qubit in qubits])
        return power_of((ir.Call(self._defined[id(circuit)][1], wires),), count, "subcircuit")

    def _measurement(self, gate: Any, wires: Wires) -> Body:
        records = self._records.setdefault(gate.key, [])
        name = f"{gate.key}#{len(records) + 1}" if records else gate.key
        self.bit_registers.append(ir.Register(name, self.bit_count, len(wires)))
        records.append(self.bit_registers[-1].indices)
        self.bit_count += len(wires)
        masked = zip(wires, gate.full_invert_mask(), strict=True)
        flips = tuple(Gate("X", (wire,)) for wire, is_inverted in masked if is_inverted)
        return (*flips, ir.Measure(wires, tuple(records[-1])), *flips)

    def _bits(self, key: object, index: int = -1) -> range:
        try:
            return self._records[str(key)][index]
        except LookupError:
            raise error("reader.condition", text=key) from None

    def _number(self, key: object, index: int = -1) -> ir.Expr:
        """Cirq reads a record with its first bit as the most significant."""
        bits = self._bits(key, index)
        return ir.Bit(bits[0]) if len(bits) == 1 else ir.unsigned(reversed(bits))

    def _condition(self, condition: Any) -> ir.Expr:
        if isinstance(condition, cirq.SympyCondition):
            return self._formula(condition.expr)
        if not isinstance(condition, cirq.KeyCondition | cirq.BitMaskKeyCondition):
            raise error("reader.condition", text=condition)
        value = self._number(condition.key, condition.index)
        if isinstance(condition, cirq.KeyCondition):
            return ir.Apply("!=", (value, ir.Const(0)))
        if condition.bitmask is not None:
            value = ir.Apply("&", (value, ir.Const(condition.bitmask)))
        relation = "==" if condition.equal_target else "!="
        return ir.Apply(relation, (value, ir.Const(condition.target_value)))

    def _formula(self, node: Any) -> ir.Expr:
        if isinstance(node, sympy.Symbol):
            return self._number(node.name)
        if isinstance(node, sympy.Integer):
            return ir.Const(int(node))
        if isinstance(node, sympy.Indexed) and node.indices[0] in range(len(self._bits(node.base))):
            return ir.Bit(self._bits(node.base)[int(node.indices[0])])
        operands = tuple(map(self._formula, node.args))
        if type(node) is sympy.Xor:
            return ir.Apply("^", tuple(ir.Apply("!=", (part, ir.Const(0))) for part in operands))
        if type(node) not in _RELATIONS:
            raise error("reader.condition", text=node)
        return ir.Apply(_RELATIONS[type(node)], operands)


def _name(op: Any) -> str:
    return type(op if op.gate is None else op.gate).__name__.strip("_")


def _parts(op: Any, name: str, required: bool) -> list[Any] | None:
    """An operation's decomposition, if it has one on its own qubits."""
    parts = cirq.decompose_once(op, None)
    own = set(op.qubits)
    if parts is not None and all(own.issuperset(part.qubits) for part in parts):
        return list(parts)
    if not required:
        return None
    if parts is not None:
        raise error("reader.allocates", name=name)
    raise error("reader.large-matrix" if cirq.has_unitary(op) else "reader.unsupported", name=name)


def _under(body: Body, controls: Wires, values: Any) -> Body:
    if isinstance(values, cirq.ProductOfSums):
        # A control that may have either value is none.
        fixed = {wire: one[0] for wire, one in zip(controls, values, strict=True) if len(one) == 1}
        return modifiers.controlled(body, tuple(fixed), list(fixed.values()))
    # The patterns exclude one another, so the body acts at most once.
    patterns = dict.fromkeys(values.expand())
    return tuple(op for each in patterns for op in modifiers.controlled(body, controls, each))


def _direct(gate: Any, wires: Wires) -> Body | None:
    """The gates that are a base gate, give or take a phase."""
    kind = type(gate)
    if kind in (cirq.IdentityGate, cirq.WaitGate):
        return ()
    if kind is cirq.CSwapGate:
        return (Gate("SWAP", wires[1:], wires[:1]),)
    if kind is cirq.GlobalPhaseGate and not cirq.is_parameterized(gate):
        return modifiers.phase(cmath.phase(gate.coefficient))
    if not (kind in _POWERS or kind in _EXCHANGES or kind in (cirq.SwapPowGate, cirq.ISwapPowGate)):
        return None
    power, shift = real(gate.exponent, kind.__name__.strip("_")), gate.global_shift
    angle, turns = math.pi * power, power % 2
    common = modifiers.phase(angle * shift)
    if kind is cirq.SwapPowGate:
        return (Gate("SWAP", wires), *common) if turns == 1 else None
    if kind is cirq.ISwapPowGate:
        name = {1.0: "iSWAP", -1.0: "iSWAPdg"}.get(power)
        return (Gate(name, wires), *common) if name else None
    if kind in _EXCHANGES:
        return (
            Gate(_EXCHANGES[kind], wires, (), (angle,)),
            *modifiers.phase(angle * (shift + 0.5)),
        )
    name, count = _POWERS[kind]
    targets, controls = wires[count:], wires[:count]
    if name != "H" and not count and (shift == -0.5 or (name != "Z" and power * 2 % 1)):
        return (
            Gate(f"R{name.lower()}", wires, (), (angle,)),
            *modifiers.phase(angle * (shift + 0.5)),
        )
    if (name, turns) in _ROOTS:
        return (Gate(_ROOTS[name, turns], targets, controls), *common)
    return (*power_of((Gate(name, targets, controls),), turns, name), *common)
