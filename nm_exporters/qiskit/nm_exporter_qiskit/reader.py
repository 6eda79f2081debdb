"""Reads a Qiskit circuit into the IR, keeping its definitions and its multi-controlled gates."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from qiskit import circuit as qk
from qiskit.circuit import library
from qiskit.circuit.classical import expr, types
from qiskit.quantum_info import Clifford

from nm_core import Context, ir
from nm_core.diagnostics import CompileError, error
from nm_core.gates import GATES
from nm_core.ir import Body, Gate, Wires
from nm_core.reading import ReadModule, modifiers
from nm_core.reading.builder import Builder, located, power_of, real
from nm_core.reading.matrices import diagonal_gates, matrix_gates

_BASES = {name.lower(): name for name in GATES} | {
    "id": "I",
    "u1": "P",
    "u3": "U",
    "global_phase": "GPhase",
}
_STANDARD = (
    {name: (base, 0) for name, base in _BASES.items()}
    | {f"c{name}": (base, 1) for name, base in _BASES.items() if name != "u"}
    | {"ccx": ("X", 2), "ccz": ("Z", 2)}
)
"""The base gate and the number of controls of each of Qiskit's standard gates that is one gate."""

_OPERATORS = {
    "BIT_AND": "&",
    "BIT_OR": "|",
    "BIT_XOR": "^",
    "LOGIC_AND": "&&",
    "LOGIC_OR": "||",
    "EQUAL": "==",
    "NOT_EQUAL": "!=",
    "LESS": "<",
    "LESS_EQUAL": "<=",
    "GREATER": ">",
    "GREATER_EQUAL": ">=",
    "SHIFT_RIGHT": ">>",
}


def read(circuit: Any, context: Context) -> ir.Module:
    if isinstance(circuit, qk.Operation):
        operation, circuit = circuit, qk.QuantumCircuit(circuit.num_qubits, circuit.num_clbits)
        circuit.append(operation, circuit.qubits, circuit.clbits)
    if not isinstance(circuit, qk.QuantumCircuit):
        raise error("reader.not-a-circuit", type=type(circuit).__name__)
    builder, width, bit_count = Builder(context), circuit.num_qubits, circuit.num_clbits
    body = _Reader(builder).body(circuit, range(width), range(bit_count))
    routine = builder.main(width, body, _registers(circuit, circuit.qregs), bit_count)
    result = ir.bit_string(range(bit_count)) if bit_count else None
    bit_registers = tuple(_registers(circuit, circuit.cregs))
    numbers = {qubit: wire for wire, qubit in enumerate(circuit.qubits)}
    return ReadModule(
        # Qiskit numbers the circuits that have no name.
        name="circuit" if circuit.name.startswith("circuit-") else circuit.name,
        main=ir.Entry("main", routine, result, bit_registers=bit_registers),
        identify=lambda qubit: numbers.get(qubit) if isinstance(qubit, qk.Qubit) else None,
    )


def _registers(circuit: Any, registers: Iterable[Any]) -> Iterator[ir.Register]:
    """Those that name consecutive bits, and none that an earlier one names."""
    free = 0
    for register in registers:
        places = [circuit.find_bit(bit).index for bit in register]
        if places and free <= places[0] and places == list(range(places[0], places[-1] + 1)):
            free = places[-1] + 1
            yield ir.Register(register.name, places[0], len(places))


class _Reader:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._defined: dict[object, tuple[object, ir.Routine]] = {}
        """By the identity of an operation, which is kept so that no other can take its place."""

    def body(self, circuit: Any, wires: Sequence[int], bits: Sequence[int]) -> Body:
        wire_of = dict(zip(circuit.qubits, wires, strict=True))
        bit_of = dict(zip(circuit.clbits, bits, strict=True))
        self._builder.step(len(circuit.data))
        ops: list[ir.Operation] = []
        for index, item in enumerate(circuit.data):
            on = tuple([wire_of[qubit] for qubit in item.qubits])
            try:
                if item.is_standard_gate() and (name := item.name) in _STANDARD:
                    ops.append(_standard(name, item.params, on))
                    continue
                into = tuple([bit_of[bit] for bit in item.clbits])
                if item.is_control_flow():
                    ops += self._flow(item.operation, on, into, bit_of)
                else:
                    ops += self._operation(item.operation, on, into)
            except CompileError as refusal:
                raise located(refusal, index, item.name) from None
        return (*ops, *modifiers.phase(real(circuit.global_phase, "global_phase")))

    def _operation(self, op: Any, wires: Wires, bits: Wires = ()) -> Body:
        # A name proves nothing: anyone can call a gate `x`.
        kind = getattr(op, "base_class", type(op))
        is_qiskits = kind.__module__.startswith("qiskit.")
        is_standard = kind.__module__.startswith(library.standard_gates.__name__)
        if is_qiskits and isinstance(op, qk.ControlledGate) and _is_only_controlled(op):
            try:
                return self._controlled(op.base_gate, op.num_ctrl_qubits, op.ctrl_state, wires)
            except CompileError as refusal:
                # `assign_parameters` binds the definition of a controlled gate, but not its base's.
                if refusal.diagnostics[0].code != "NM-READ-002" or op.is_parameterized():
                    raise
        if is_standard and op.name in _BASES:
            return (_standard(op.name, op.params, wires),)
        if kind is qk.AnnotatedOperation:
            return self._annotated(op.base_op, op.modifiers, wires)
        if kind is qk.Measure:
            return (ir.Measure(wires, bits),)
        if kind is qk.Reset:
            return (ir.Reset(wires),)
        if kind is qk.Barrier:
            return (ir.Barrier(wires),)
        if kind is qk.Delay:
            return ()
        key = (kind, op.name, *op.params) if is_standard and op.num_qubits < 5 else id(op)
        if key not in self._defined:
            with self._builder.nested(op.name):
                body = self._definition(op, kind)
            self._defined[key] = op, self._builder.routine(op.name, len(wires), body, len(bits))
        return (ir.Call(self._defined[key][1], wires, bits),)

    def _definition(self, op: Any, kind: type) -> Body:
        wires = tuple(range(op.num_qubits))
        # Qiskit's own definitions of these two round away small angles.
        if kind is library.UnitaryGate:
            return matrix_gates(op.to_matrix(), wires, op.name)
        if kind is library.DiagonalGate:
            return diagonal_gates(op.params, wires, op.name)
        if kind is library.PermutationGate:
            return _swaps(op.pattern)
        definition = (
            op.to_circuit() if isinstance(op, Clifford) else getattr(op, "definition", None)
        )
        if definition is not None:
            return self.body(definition, wires, range(op.num_clbits))
        if hasattr(op, "__array__"):
            return matrix_gates(op.to_matrix(), wires, op.name)
        raise error("reader.unsupported", name=op.name)

    def _controlled(self, base: Any, count: int, state: int, wires: Wires) -> Body:
        with self._builder.nested(base.name):
            return _under(self._unitary(base, wires[count:]), wires[:count], state)

    def _unitary(self, op: Any, wires: Wires) -> Body:
        body = () if op.num_clbits else self._operation(op, wires)
        if op.num_clbits or not ir.budget_of(body).is_unitary:
            raise error("reader.unsupported", name=op.name)
        return body

    def _annotated(self, base: Any, changes: Sequence[Any], wires: Wires) -> Body:
        first = len(wires) - base.num_qubits
        with self._builder.nested(base.name):
            body = self._unitary(base, wires[first:])
        for change in changes:
            if isinstance(change, qk.ControlModifier):
                controls = wires[first - change.num_ctrl_qubits : first]
                body, first = _under(body, controls, change.ctrl_state), first - len(controls)
            elif isinstance(change, qk.PowerModifier):
                body = power_of(body, change.power, base.name)
            else:
                body = modifiers.inverted(body)
        return body

    def _flow(self, op: Any, wires: Wires, bits: Wires, bit_of: dict[Any, int]) -> Body:
        def block(circuit: Any) -> Body:
            with self._builder.nested(op.name):
                return self.body(circuit, wires, bits)

        if isinstance(op, qk.IfElseOp):
            condition = op.condition
            if isinstance(condition, tuple):
                test = _equals(_value(condition[0], bit_of), condition[1])
            else:
                test = _value(condition, bit_of)
            then, *otherwise = map(block, op.blocks)
            return (ir.If(test, then, otherwise[0] if otherwise else ()),)
        if isinstance(op, qk.SwitchCaseOp):
            cases = [(labels, block(circuit)) for labels, circuit in op.cases_specifier()]
            is_open = cases and qk.CASE_DEFAULT in cases[-1][0]
            return _switch(_value(op.target, bit_of), cases if is_open else [*cases, ((), ())])
        if isinstance(op, qk.ForLoopOp):
            values, variable, circuit = op.params
            if variable is None or variable not in circuit.parameters:
                return (ir.Repeat(len(values), block(circuit), origin="for"),) if values else ()
            with self._builder.unrolling(len(values), len(circuit.data)):
                rounds = (block(circuit.assign_parameters({variable: value})) for value in values)
                return tuple(inner for body in rounds for inner in body)
        if isinstance(op, qk.BoxOp):
            return block(op.body)
        raise error("reader.unsupported", name=op.name)


def _standard(name: str, params: Sequence[Any], wires: Wires) -> Gate:
    base, controls = _STANDARD[name]
    angles = tuple([real(angle, name) for angle in params])
    return Gate(base, wires[controls:], wires[:controls], angles)


def _is_only_controlled(op: Any) -> bool:
    """Some of Qiskit's controlled gates also have ancillas, more targets, or `cu`'s phase."""
    base = op.base_gate
    if base is None or op.num_qubits != op.num_ctrl_qubits + base.num_qubits:
        return False
    return not (isinstance(base, library.UGate) and len(op.params) != 3)


def _under(body: Body, controls: Wires, state: int) -> Body:
    return modifiers.controlled(body, controls, [state >> i & 1 for i in range(len(controls))])


def _swaps(pattern: Sequence[int]) -> Body:
    """Moves the qubit at `pattern[i]` to i."""
    held, place_of, swaps = list(range(len(pattern))), list(range(len(pattern))), []
    for place, wanted in enumerate(pattern):
        if (other := place_of[wanted]) != place:
            held[other], place_of[held[place]] = held[place], other
            swaps.append(Gate("SWAP", (place, other)))
    return tuple(swaps)


def _switch(subject: ir.Expr, cases: list[tuple[Sequence[int], Body]]) -> Body:
    """The last case is the default. They are halved, so that many do not nest deeply."""
    if not (half := len(cases) // 2):
        return cases[0][1]
    tests = tuple(_equals(subject, label) for labels, _ in cases[:half] for label in labels)
    arms = _switch(subject, cases[:half]), _switch(subject, cases[half:])
    return (ir.If(ir.Apply("||", tests), *arms),)


def _equals(subject: ir.Expr, value: int) -> ir.Expr:
    return ir.Apply("==", (subject, ir.Const(int(value))))


def _value(node: Any, bit_of: dict[Any, int]) -> ir.Expr:
    """A classical expression. A `Bool` is true or 1, and a `Uint` an integer."""
    match node:
        case qk.Clbit():
            return ir.Bit(bit_of[node])
        case qk.ClassicalRegister():
            return ir.unsigned(bit_of[bit] for bit in node)
        case expr.Var() if not node.standalone:
            return _value(node.var, bit_of)
        case expr.Value() if isinstance(node.value, int):
            return ir.Const(node.value)
        case expr.Cast() if node.type.kind is types.Bool:
            return ir.Apply("!=", (_value(node.operand, bit_of), ir.Const(0)))
        case expr.Cast() if node.type.kind is types.Uint:
            return ir.Apply("&", (_value(node.operand, bit_of), _ones(node)))
        case expr.Unary() if node.op.name in ("LOGIC_NOT", "BIT_NOT"):
            return ir.Apply("^", (_value(node.operand, bit_of), _ones(node)))
        case expr.Binary() if node.op.name in _OPERATORS:
            operands = _value(node.left, bit_of), _value(node.right, bit_of)
            return ir.Apply(_OPERATORS[node.op.name], operands)
        case expr.Index():
            moved = ir.Apply(">>", (_value(node.target, bit_of), _value(node.index, bit_of)))
            return ir.Apply("&", (moved, ir.Const(1)))
    raise error("reader.condition", text=node)


def _ones(node: Any) -> ir.Const:
    return ir.Const((1 << getattr(node.type, "width", 1)) - 1)
