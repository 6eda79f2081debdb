"""Reads a PennyLane circuit into the IR. The wire i is qubit i, and any other wire is a label."""

import cmath
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import product
from numbers import Integral
from typing import Any

import pennylane as qml

from nm_core import Context, ir
from nm_core.diagnostics import CompileError, error
from nm_core.ir import Body, Gate, Wires
from nm_core.reading import Circuit, ReadModule, modifiers
from nm_core.reading.builder import Builder, located, power_of, real
from nm_core.reading.matrices import (
    WIDEST_CHECK,
    WIDEST_MATRIX,
    diagonal_gates,
    matrix_gates,
    missing_phase,
)

_BASES = {
    **{getattr(qml, name): name for name in ("X", "Y", "Z", "H", "S", "T", "SX", "SWAP")},
    **{getattr(qml, name.upper()): name for name in ("Rx", "Ry", "Rz", "iSWAP")},
    **{getattr(qml, f"Ising{axes}"): f"R{axes}" for axes in ("XX", "YY", "ZZ")},
    qml.PhaseShift: "P",
    qml.U1: "P",
    qml.U3: "U",
}
_IDLE = (qml.Identity, qml.Snapshot, qml.WireCut)
_READOUTS = (qml.measurements.CountsMP, qml.measurements.SampleMP, qml.measurements.ProbabilityMP)
_WIDEST_CONDITION = 12

WireOf = Callable[[Hashable], int]


def read(circuit: Any, context: Context) -> ir.Module:
    with qml.QueuingManager.stop_recording():
        script, given = _script(circuit)
        builder = Builder(context)
        reader = _Reader(builder)
        empty, wire_of = _numbered(builder, [*given, *script.wires])
        # A template's work wires show only once it is decomposed, and then all are numbered again.
        seen = defaultdict(lambda: -1, wire_of)
        body = reader.main(script.operations, seen.__getitem__)
        if len(seen) > len(wire_of):
            empty, wire_of = _numbered(builder, seen)
            body = reader.main(script.operations, wire_of.__getitem__)
    width = empty.routine.width
    readout, result = reader.readout(script.measurements, wire_of.__getitem__, width)
    body += (readout,) if readout else ()
    routine = builder.main(width, body, empty.routine.registers, reader.bit_count)
    main = ir.Entry("main", routine, result, shots=script.shots.total_shots)
    return ReadModule(
        "circuit", main, labels=empty.labels, is_open=True, identify=_named, readout=readout
    )


def _numbered(
    builder: Builder, labels: Collection[Hashable]
) -> tuple[Circuit, dict[Hashable, int]]:
    empty = builder.numbering(map(_identify, labels))
    places = {qubit: wire for wire, qubit in enumerate(empty.qubits)}
    return empty, {label: places[_identify(label)] for label in labels}


def _script(circuit: Any) -> tuple[Any, Sequence[Hashable]]:
    """The tape of a circuit, and the wires of its device."""
    if isinstance(circuit, qml.tape.QuantumScript):
        return circuit, ()
    if isinstance(circuit, qml.operation.Operator):
        return qml.tape.QuantumScript([circuit]), ()
    if not isinstance(circuit, qml.QNode):
        raise error("reader.not-a-circuit", type=type(circuit).__name__)
    try:
        return qml.workflow.construct_tape(circuit)(), circuit.device.wires or ()
    except TypeError as failure:
        raise error("reader.needs-arguments", reason=failure) from None


def _identify(label: Any) -> Hashable:
    """A negative integer cannot be a qubit's number, so it stands as a label, in text."""
    if isinstance(label, Integral):
        return int(label) if int(label) >= 0 else str(label)
    hashable: Hashable = label
    return hashable


def _named(role: object) -> Hashable | None:
    return role if isinstance(role, str) and role.isidentifier() else None


def _by_first_use(labels: Iterable[Hashable]) -> dict[Hashable, int]:
    """Numbers that go on growing as new labels are looked up."""
    numbers: defaultdict[Hashable, int] = defaultdict(lambda: len(numbers))
    numbers.update({label: wire for wire, label in enumerate(dict.fromkeys(labels))})
    return numbers


class _Reader:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._defined: dict[int, tuple[object, ir.Routine, list[Hashable]]] = {}
        """By the identity of an operator: itself, its routine, and the labels of its wires."""
        self._bits: dict[Any, int] = {}
        self.bit_count = 0

    def main(self, operations: Iterable[Any], wire_of: WireOf) -> Body:
        self._bits, self.bit_count = {}, 0
        return self._body(operations, wire_of, self._dynamic)

    def readout(
        self, requests: Sequence[Any], wire_of: WireOf, width: int
    ) -> tuple[ir.Measure | None, ir.Expr | None]:
        """The final measurement and the key of the counts, from what asks for basis states."""
        final: dict[int, int] = {}
        key: list[ir.Expr] = []
        for request in requests:
            if not isinstance(request, _READOUTS) or request.obs is not None:
                continue
            if request.mv is not None:
                key += map(
                    self._condition, request.mv if isinstance(request.mv, list) else [request.mv]
                )
                continue
            for wire in list(map(wire_of, request.wires)) or range(width):
                key.append(ir.Bit(final.setdefault(wire, self.bit_count + len(final))))
        self.bit_count += len(final)
        measure = ir.Measure(tuple(final), tuple(final.values())) if final else None
        return measure, ir.Apply("bits", tuple(key)) if key else None

    def _dynamic(self, op: Any, wire_of: WireOf) -> Body:
        if isinstance(op, qml.ops.Conditional):
            return (ir.If(self._condition(op.meas_val), self._dynamic(op.base, wire_of)),)
        if not isinstance(op, qml.ops.MidMeasure):
            return self._operator(op, wire_of)
        if op.postselect is not None:
            raise error("reader.unsupported", name="postselect")
        wires = (wire_of(op.wires[0]),)
        self._bits[op] = self.bit_count
        self.bit_count += 1
        measure = ir.Measure(wires, (self._bits[op],))
        return (measure, ir.Reset(wires)) if op.reset else (measure,)

    def _condition(self, value: Any) -> ir.Expr:
        """A `MeasurementValue` hides a Python function, which is tried on every outcome."""
        measured = value.measurements
        if len(measured) > _WIDEST_CONDITION or any(m not in self._bits for m in measured):
            raise error("reader.condition", text="MeasurementValue")
        bits = [self._bits[measurement] for measurement in measured]
        if len(bits) == 1 and not value.has_processing:
            return ir.Bit(bits[0])
        self._builder.step(1 << len(bits))
        outcomes = enumerate(product((0, 1), repeat=len(bits)))
        table = sum(bool(value.processing_fn(*outcome)) << row for row, outcome in outcomes)
        moved = ir.Apply(">>", (ir.Const(table), ir.unsigned(reversed(bits))))
        return ir.Apply("&", (moved, ir.Const(1)))

    def _body(
        self, operations: Iterable[Any], wire_of: WireOf, read: Callable[[Any, WireOf], Body]
    ) -> Body:
        ops: list[ir.Operation] = []
        for index, op in enumerate(operations):
            try:
                ops += read(op, wire_of)
            except CompileError as refusal:
                raise located(refusal, index, op.name) from None
        return tuple(ops)

    def _operator(self, op: Any, wire_of: WireOf) -> Body:
        self._builder.step()
        if type(op) in _BASES:
            angles = tuple([_real(angle, op) for angle in op.data])
            return (Gate(_BASES[type(op)], tuple(map(wire_of, op.wires)), (), angles),)
        with self._builder.nested(op.name):
            return self._composite(op, wire_of)

    def _composite(self, op: Any, wire_of: WireOf) -> Body:
        kind = type(op)
        if kind in _IDLE:
            return ()
        if kind is qml.Barrier:
            return (ir.Barrier(tuple(map(wire_of, op.wires))),)
        if kind is qml.Rot:
            turns = zip(("Rz", "Ry", "Rz"), op.data, strict=True)
            wires = (wire_of(op.wires[0]),)
            return tuple(Gate(name, wires, (), (_real(angle, op),)) for name, angle in turns)
        if kind is qml.GlobalPhase:
            return modifiers.phase(-_real(op.data[0], op))
        if _is_pennylanes(op):
            if isinstance(op, qml.ops.Controlled):
                controls = tuple(map(wire_of, op.control_wires))
                return modifiers.controlled(
                    self._operator(op.base, wire_of), controls, op.control_values
                )
            if isinstance(op, qml.ops.Adjoint):
                return modifiers.inverted(self._operator(op.base, wire_of))
            if isinstance(op, qml.ops.Pow):
                return power_of(self._operator(op.base, wire_of), op.z, op.base.name)
            if kind is qml.ops.Prod:
                return self._body(reversed(op.operands), wire_of, self._operator)
            if kind is qml.ops.SProd and abs(op.scalar) == 1:
                return self._operator(op.base, wire_of) + modifiers.phase(cmath.phase(op.scalar))
        if id(op) not in self._defined:
            local = _by_first_use(op.wires)
            body = self._definition(op, local)
            self._defined[id(op)] = (
                op,
                self._builder.routine(op.name, len(local), body),
                list(local),
            )
        _, routine, labels = self._defined[id(op)]
        return (ir.Call(routine, tuple(map(wire_of, labels))),)

    def _definition(self, op: Any, local: dict[Hashable, int]) -> Body:
        if op.batch_size is not None:
            raise error("reader.unbound", name=op.name, value=op.data[0])
        if isinstance(op, qml.allocation.Allocate):
            raise error("reader.allocates", name=op.name)
        # PennyLane's first wire is the most significant bit of a matrix's index.
        width = len(op.wires)
        backwards: Wires = tuple(reversed(range(width)))
        if type(op) is qml.DiagonalQubitUnitary:
            return diagonal_gates(op.data[0], backwards, op.name)
        if type(op) is not qml.QubitUnitary and op.has_decomposition:
            body = self._body(op.decomposition(), local.__getitem__, self._operator)
            if not op.has_matrix or len(local) > min(width, WIDEST_CHECK):
                return body
            phase = missing_phase(body, qml.matrix(op, wire_order=op.wires[::-1]))
            if phase is not None:
                return body + phase
            if not _is_pennylanes(op):
                raise error("reader.two-meanings", name=op.name)
        if not op.has_matrix:
            raise error("reader.unsupported", name=op.name)
        if width > WIDEST_MATRIX:
            raise error("reader.large-matrix", name=op.name)
        return matrix_gates(op.matrix(), backwards, op.name)


def _is_pennylanes(op: Any) -> bool:
    return type(op).__module__.startswith("pennylane.")


def _real(angle: Any, op: Any) -> float:
    if type(angle) is not float and qml.math.ndim(angle):
        raise error("reader.unbound", name=op.name, value=angle)
    return real(angle, op.name)
