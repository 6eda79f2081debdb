"""Expands `main` into a listing's statements, and notes which loop and call each came from."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from nm_core import Span, ir
from nm_passes.sidecar.format import listing as form
from nm_passes.sidecar.format.angles import (
    Angle,
    AngleExpression,
    Induction,
    Number,
    Unary,
    lowered_angle,
)
from nm_passes.sidecar.format.carrier import StatementSpan
from nm_passes.sidecar.format.expressions import stored
from nm_passes.sidecar.writing.tracing import Meaning, Scope, Tracer


class ExpandedLoop(Struct, frozen=True):
    """A loop that is not nested, and runs unmodified and unconditionally."""

    loop: ir.Loop | ir.Repeat
    span: StatementSpan
    trees: list[tuple[AngleExpression, ...]]
    """The angles of each of its gates, with the loop's variable left as a name."""


class ExpandedCall(Struct, frozen=True):
    span: StatementSpan
    wires: ir.Wires


class _Frame(Struct, frozen=True):
    routine: ir.Routine
    wires: ir.Wires
    bits: ir.Wires
    scope: Scope
    controls: ir.Wires = ()
    inverted: bool = False
    in_loop: bool = False


class Expansion:
    def __init__(self, main: ir.Routine, tracer: Tracer, head: Iterable[form.Statement]) -> None:
        self.statements = list(head)
        self.places: list[tuple[ir.Routine, Span | None]] = [(main, None)] * len(self.statements)
        self.loops: list[ExpandedLoop] = []
        self.oracle_calls: dict[str, ExpandedCall] = {}
        """The first plain call of each oracle."""
        self._tracer = tracer
        self._top = self.statements
        self._trees: list[tuple[AngleExpression, ...]] | None = None
        self._block(main.body, _Frame(main, (*range(main.width),), (*range(main.bit_count),), {}))

    def _block(self, body: ir.Body, frame: _Frame) -> None:
        for op in reversed(body) if frame.inverted else body:
            if type(op) is ir.Gate:
                self._add(self._gate(op, frame), frame, op.span)
                continue
            match op:
                case ir.Call():
                    self._call(op, frame)
                case ir.Loop() | ir.Repeat():
                    self._loop(op, frame)
                case ir.Adjoint():
                    self._block(op.body, replace(frame, inverted=not frame.inverted))
                case ir.Controlled():
                    controls = frame.controls + _at(frame.wires, op.controls)
                    self._block(op.body, replace(frame, controls=controls))
                case ir.Within():
                    self._block(op.compute, replace(frame, controls=(), inverted=False))
                    self._block(op.body, frame)
                    self._block(op.compute, replace(frame, controls=(), inverted=True))
                case ir.If() | ir.Assert() | ir.Measure() | ir.Reset() | ir.Barrier():
                    self._add(self._other(op, frame), frame, op.span)

    def _add(self, statement: form.Statement, frame: _Frame, span: Span | None) -> None:
        self.statements.append(statement)
        if self.statements is self._top:
            self.places.append((frame.routine, span))

    def _other(
        self, op: ir.If | ir.Assert | ir.Measure | ir.Reset | ir.Barrier, frame: _Frame
    ) -> form.Statement:
        if isinstance(op, ir.If | ir.Assert):
            condition = stored(ir.rename_bits(op.condition, frame.bits))
            if isinstance(op, ir.Assert):
                return form.Assertion(condition)
            return form.Branch(condition, self._arm(op.body, frame), self._arm(op.otherwise, frame))
        qubits = _at(frame.wires, op.wires)
        if isinstance(op, ir.Measure):
            return form.Measurement(qubits, _at(frame.bits, op.bits))
        return form.Reset(qubits) if isinstance(op, ir.Reset) else form.Barrier(qubits)

    def _arm(self, body: ir.Body, frame: _Frame) -> tuple[form.Statement, ...]:
        outer, self.statements = self.statements, []
        self._block(body, frame)
        arm, self.statements = self.statements, outer
        return tuple(arm)

    def _gate(self, gate: ir.Gate, frame: _Frame) -> form.GateCall:
        trees = self._trace(gate, frame) if gate.angles else ()
        if frame.inverted:
            gate = gate.inverse()
            trees = tuple(map(_negated, trees[:1] + trees[:0:-1]))
        if self._trees is not None:
            self._trees.append(trees or tuple(map(Number, gate.angles)))
        angles: tuple[Angle, ...] = gate.angles
        if trees:
            tracer = self._tracer
            angles = tuple(lowered_angle(tree, tracer.vectors, tracer.induction) for tree in trees)
        controls = frame.controls + _at(frame.wires, gate.controls)
        return form.gate_call(gate.name, controls, _at(frame.wires, gate.targets), angles)

    def _trace(self, gate: ir.Gate, frame: _Frame) -> tuple[AngleExpression, ...]:
        """The trees of a gate's angles, wherever they give exactly the values in the IR."""
        tracer = self._tracer
        if not (tracer.scalars or tracer.induction):
            return ()
        found = tracer.angles(gate.span, frame.scope, len(gate.angles))
        if len(found) != len(gate.angles):
            return ()
        return tuple(
            tree if tree and not isinstance(tree, tuple) and tracer.value(tree) == a else Number(a)
            for tree, a in zip(found, gate.angles, strict=True)
        )

    def _call(self, call: ir.Call, frame: _Frame) -> None:
        routine, tracer, start = call.routine, self._tracer, len(self.statements)
        scope: dict[str, Meaning] = {}
        if routine.origin and (tracer.scalars or tracer.induction):
            scope = {name: _number(value) for name, value in routine.origin.arguments}
            names = tracer.parameters(routine.origin.span)
            scope.update(zip(names, tracer.arguments(call.span, frame.scope), strict=False))
        wires, bits = _at(frame.wires, call.wires), _at(frame.bits, call.bits)
        if routine.budget.operations:
            self._block(
                routine.body, replace(frame, routine=routine, wires=wires, bits=bits, scope=scope)
            )
        if routine.contract and self._is_plain(frame):
            span = StatementSpan(start, len(self.statements) - start)
            self.oracle_calls.setdefault(routine.name, ExpandedCall(span, wires))

    def _is_plain(self, frame: _Frame) -> bool:
        return self.statements is self._top and not (frame.controls or frame.inverted)

    def _loop(self, loop: ir.Loop | ir.Repeat, frame: _Frame) -> None:
        start = len(self.statements)
        is_free = frame.scope.keys().isdisjoint(self._tracer.bound_names(loop.span))
        is_noted = not frame.in_loop and self._is_plain(frame) and is_free and _is_simple(loop)
        frame = replace(frame, in_loop=True)
        if is_noted:
            self._trees = []
        if isinstance(loop, ir.Loop):
            self._iterations(loop, frame, is_noted)
        else:
            for _ in range(loop.count if ir.budget_of(loop.body).operations else 0):
                self._block(loop.body, frame)
        if is_noted:
            span = StatementSpan(start, len(self.statements) - start)
            self.loops.append(ExpandedLoop(loop, span, self._trees or []))
            self._trees, self._tracer.induction = None, {}

    def _iterations(self, loop: ir.Loop, frame: _Frame, is_noted: bool) -> None:
        # The IR does not mark where iterations meet. If this split is wrong, no tree will fit.
        each, left_over = divmod(len(loop.body), max(loop.count, 1))
        if left_over or not each or not (is_noted or self._tracer.scalars):
            self._block(loop.body, replace(frame, scope={**frame.scope, loop.variable: None}))
            return
        for step in reversed(range(loop.count)) if frame.inverted else range(loop.count):
            meaning: Meaning = _number(loop.start + step)
            if is_noted:
                meaning = Induction(loop.variable)
                self._tracer.induction = {loop.variable: loop.start + step}
            inner = replace(frame, scope={**frame.scope, loop.variable: meaning})
            self._block(loop.body[step * each : (step + 1) * each], inner)


def is_loop(op: ir.Operation) -> bool:
    return isinstance(op, ir.Loop) or (isinstance(op, ir.Repeat) and op.origin != "pow")


def _is_simple(loop: ir.Loop | ir.Repeat) -> bool:
    return is_loop(loop) and not any(map(is_loop, ir.walk(loop.body)))


def _number(value: int) -> Meaning:
    return Number(float(value)) if abs(value) <= 2**53 else None


def _negated(tree: AngleExpression) -> AngleExpression:
    return tree.operand if isinstance(tree, Unary) and tree.operator == "-" else Unary("-", tree)


def _at(places: ir.Wires, indices: ir.Wires) -> ir.Wires:
    return (*map(places.__getitem__, indices),)
