"""Gate definitions and gate calls."""

import math
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from nm_core import ir
from nm_core.diagnostics import CompileError, diagnostic, error, phrase
from nm_core.gates import Angles
from nm_core.ir import Body, Wires
from nm_core.reading import modifiers
from nm_core.reading.conventions import is_whole_turns
from nm_core.source import Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.scanner import LimitError, over_limit
from nm_passes.parse.qasm.interpreter import standard
from nm_passes.parse.qasm.interpreter.evaluation import Evaluator
from nm_passes.parse.qasm.interpreter.standard import Standard
from nm_passes.parse.qasm.interpreter.state import (
    Cell,
    Frame,
    Instance,
    Scope,
    State,
    Variable,
    redefinition,
)
from nm_passes.parse.qasm.interpreter.values import Qubits, Type, known_real

_PHASES = (standard.BUILT_IN[3]["gphase"], standard.PENNYLANE_PHASE)
_DECLARING = frozenset({syntax.Alias, syntax.Declaration})
_UNRELATED_ANGLES = (0.731, 1.913, 2.417, 0.289)
_LONGEST_COMPARED = 10_000


class Defined(Struct, frozen=True):
    qubits: int
    angles: int
    node: syntax.GateDefinition
    instances: dict[Angles, Instance]
    depth: int
    """The longest chain of definitions from this one down."""
    scope: Scope
    """Its parameters. Each instance sets the angles anew, and keeps what is known of the rest."""
    registers: tuple[ir.Register, ...]


class Gates:
    """The gates in scope. `run` executes the statements of a definition."""

    def __init__(
        self, state: State, evaluator: Evaluator, run: Callable[[syntax.Statements], object]
    ) -> None:
        self._state = state
        self._evaluator = evaluator
        self._run = run
        self._shifts = standard.SHIFTS[state.version]
        self._fixed: dict[str, Span | None] = dict.fromkeys(standard.BUILT_IN[state.version])
        """The names that cannot be defined again, and where they came from."""
        self._known: dict[str, Standard | Defined] = dict(standard.BUILT_IN[state.version])
        if state.version == 2:
            self._known |= {**standard.EXTRAS, "gphase": standard.PENNYLANE_PHASE}

    def has(self, name: str) -> bool:
        return name in self._known

    def include(self, library: str, span: Span) -> None:
        for name, gate in standard.LIBRARIES[library].items():
            if isinstance(earlier := self._known.get(name), Defined):
                raise redefinition(syntax.Name(span, name), earlier.node.name.span)
            self._known[name] = gate
            self._fixed.setdefault(name, span)
        self._known = {**standard.LIBRARIES["qelib1.inc"], **standard.EXTRAS, **self._known}

    def define(self, node: syntax.GateDefinition) -> None:
        name = node.name.name
        if name in self._fixed:
            raise redefinition(node.name, self._fixed[name])
        if not node.qubits:
            raise error("qasm.no-qubits", node.span, name=name)
        callees = [self._find(callee) for callee in _calls(node.body or ())]
        depth = 1 + max((gate.depth for gate in callees if isinstance(gate, Defined)), default=0)
        if depth > self._state.profile.depth:
            raise over_limit("qasm.too-deep", node.span, limit=self._state.profile.depth)
        shape = len(node.qubits), len(node.angles)
        legacy = standard.LEGACY.get(name) if self._state.version == 2 else None
        alike = legacy if legacy and (legacy.qubits, legacy.angles) == shape else None
        registers = tuple(ir.Register(q.name, wire, 1) for wire, q in enumerate(node.qubits))
        gate = Defined(*shape, node, {}, depth, self._parameters(node), registers)
        if node.body is not None and alike:
            self._check_alike(gate, alike)
        elif node.body is not None and not node.angles:
            # Built now, so that its mistakes show even if nothing calls it.
            self._instance(gate, (), None)
        self._known[name] = alike or gate
        self._fixed[name] = node.name.span

    def apply_plain(self, node: syntax.Plain) -> bool:
        """Applies a plain statement or, if there is anything unusual about it, returns false."""
        state, gate, angles = self._state, self._known.get(node.name), node.angles
        known = state.scope.wires
        operands = node.operands.split(",")
        try:
            wires = tuple([known[operand] for operand in operands])
        except KeyError:
            if not all(self._learn(operand, node.span) for operand in operands):
                return False
            wires = tuple([known[operand] for operand in operands])
        count = len(wires)
        controls = _controls(node.modifiers) if node.modifiers else 0
        if gate is None or gate.qubits + controls != count or gate.angles != len(angles):
            return False
        if count > 1 and len(set(wires)) != count:
            return False
        if (
            type(gate) is Standard
            and gate.base
            and not (node.modifiers or node.name in self._shifts)
        ):
            cut = gate.controls
            state.frame.ops.append(ir.Gate(gate.base, wires[cut:], wires[:cut], angles, node.span))
            state.grow(1, node.span)
        else:
            body, size, shift = self._bare(node.name, gate, angles, wires[controls:], node.span)
            self._modify(body, size, shift, node.modifiers, wires[:controls], node.span)
        return True

    def apply(self, node: syntax.GateCall) -> None:
        evaluator, name, span = self._evaluator, node.gate.name, node.span
        gate = self._find(node.gate)
        if len(node.angles) != gate.angles:
            raise error(
                "qasm.angle-count", span, name=name, wanted=gate.angles, found=len(node.angles)
            )
        angles = tuple([evaluator.real(angle) for angle in node.angles])
        amounts = [(modifier.kind, self._amount(modifier)) for modifier in node.modifiers]
        controls = _controls(amounts)
        operands = [evaluator.qubits(operand) for operand in node.operands]
        if gate in _PHASES:
            # A global phase may name the qubits of its scope, which changes nothing.
            del operands[controls:]
        if len(operands) != controls + gate.qubits:
            wanted = controls + gate.qubits
            raise error("qasm.qubit-count", span, name=name, wanted=wanted, found=len(operands))
        if gate is standard.PENNYLANE_PHASE and not is_whole_turns(2 * angles[0]):
            self._state.context.report(diagnostic("qasm.pennylane-phase", span))
        for wires in self._broadcast(operands, node):
            body, size, shift = self._bare(name, gate, angles, wires[controls:], span)
            self._modify(body, size, shift, amounts, wires[:controls], span)

    def _modify(
        self,
        body: Body,
        size: int,
        shift: float,
        amounts: Sequence[tuple[str, float]],
        controls: Wires,
        span: Span,
    ) -> None:
        frame = self._state.frame
        for kind, amount in reversed(amounts):
            if kind == "inv":
                body, shift = modifiers.inverted(body, span), -shift
            elif kind != "pow":
                count, is_open = int(amount), kind == "negctrl"
                body = modifiers.controlled(body, controls[-count:], [not is_open] * count, span)
                if shift and not is_whole_turns(shift):
                    frame.controlled_shift = frame.controlled_shift or span
                controls, size, shift = controls[:-count], size + 2 * count * is_open, 0.0
            else:
                size = size * abs(int(amount)) if amount.is_integer() else 3
                raised = modifiers.powered(body if size else (), amount, span)
                if raised is None:
                    raise error("qasm.unsupported-root", span)
                body, shift = raised, shift * amount
        self._state.grow(size, span)
        frame.ops += body
        if shift:
            frame.shift = math.remainder(frame.shift + shift, math.tau)
            frame.shifted_at = frame.shifted_at or span

    def _bare(
        self, name: str, gate: Standard | Defined, angles: Angles, wires: Wires, span: Span
    ) -> tuple[Body, int, float]:
        """A gate without modifiers, its size once expanded, and its shift."""
        if isinstance(gate, Standard):
            body = tuple(gate.gates(angles, wires, span))
            return body, len(body), self._shifts[name](*angles) if name in self._shifts else 0.0
        instance = gate.instances.get(angles) or self._instance(gate, angles, span)
        self._state.frame.learn_from(instance)
        return (ir.Call(instance.routine, wires, (), span),), instance.size, instance.shift

    def _parameters(self, node: syntax.GateDefinition) -> Scope:
        state, scope = self._state, Scope(self._state.globals, sealed=True)
        with state.inside(scope):
            for angle in node.angles:
                state.declare(angle, Variable(Type("float"), [Cell(0.0)], True, angle.span))
            for wire, qubit in enumerate(node.qubits):
                cell = Cell(Qubits((wire,), True))
                state.declare(qubit, Variable(Type("qubit"), [cell], True, qubit.span))
        return scope

    def _instance(self, gate: Defined, angles: Angles, called_at: Span | None) -> Instance:
        state, node, name = self._state, gate.node, gate.node.name.name
        if node.body is None:
            raise error("qasm.opaque", called_at, name=name)
        unique, frame = state.routine_name(name, called_at or node.span), Frame("gate", gate.qubits)
        for angle, value in zip(node.angles, angles, strict=True):
            gate.scope.names[angle.name].cells[0].value = value
        declares = not _DECLARING.isdisjoint(map(type, node.body))
        with state.inside(Scope(gate.scope) if declares else gate.scope, frame):
            state.descend(called_at or node.span)
            try:
                self._run(node.body)
            except CompileError as refusal:
                raise called_here(refusal, name, called_at) from None
        origin = ir.Origin(name, "gate", span=node.name.span, called_at=called_at)
        routine = ir.Routine(unique, gate.qubits, tuple(frame.ops), gate.registers, origin=origin)
        gate.instances[angles] = frame.finished(routine)
        return gate.instances[angles]

    def _check_alike(self, own: Defined, gate: Standard) -> None:
        """Qiskit's loader takes this body or, in its legacy mode, its own gate. They must agree."""
        from nm_core.reading.matrices import missing_phase
        from nm_core.semantics.dense import unitary

        name, angles = own.node.name, _UNRELATED_ANGLES[: gate.angles]
        body = self._instance(own, angles, None).routine
        meant = unitary(gate.gates(angles, tuple(range(gate.qubits)), name.span), gate.qubits)
        if body.budget.gates > _LONGEST_COMPARED or missing_phase(body.body, meant) is None:
            raise error("qasm.two-meanings", name.span, name=name.name)

    def _find(self, name: syntax.Name) -> Standard | Defined:
        if gate := self._known.get(name.name):
            return gate
        library = "stdgates.inc" if self._state.version == 3 else "qelib1.inc"
        if name.name in standard.LIBRARIES[library] and name.name not in self._state.damaged:
            self._state.damaged.update(standard.LIBRARIES[library])
            raise error("qasm.not-included", name.span, name=name.name, library=library)
        raise self._state.unknown(name.name, name.span, self._known)

    def _learn(self, operand: str, span: Span) -> bool:
        name, _, index = operand.strip().partition("[")
        try:
            variable = self._state.find(name, span)
        except CompileError:
            return False
        qubits = variable and variable.cells[0].value
        if not isinstance(qubits, Qubits):
            return False
        place = int(index[:-1]) if index else 0
        if place >= len(qubits.wires) or not (index or qubits.single):
            return False
        self._state.scope.wires[operand] = qubits.wires[place]
        return True

    def _amount(self, modifier: syntax.Modifier) -> float:
        if modifier.argument is None:
            return 1.0
        if modifier.kind == "pow":
            return self._evaluator.real(modifier.argument)
        amount = known_real(self._evaluator.value(modifier.argument), modifier.argument.span)
        if amount < 1 or not amount.is_integer():
            raise error("qasm.not-positive", modifier.argument.span, value=f"{amount:g}")
        return amount

    def _broadcast(self, operands: Sequence[Qubits], node: syntax.GateCall) -> Iterator[Wires]:
        sizes = sorted({len(operand.wires) for operand in operands if not operand.single}) or [1]
        if len(sizes) > 1:
            raise error("qasm.broadcast", node.span, first=sizes[0], second=sizes[1])
        self._state.charge(sizes[0] * (2 + len(operands) + len(node.modifiers)), node.span)
        for i in range(sizes[0]):
            wires = tuple([operand.wires[0 if operand.single else i] for operand in operands])
            if len(set(wires)) != len(wires):
                first: dict[int, int] = {}
                again = next(k for k, wire in enumerate(wires) if first.setdefault(wire, k) != k)
                raise error("qasm.overlap", node.operands[again].span, name=node.gate.name)
            yield wires


def _controls(amounts: Sequence[tuple[str, float]]) -> int:
    return sum([int(amount) for kind, amount in amounts if "ctrl" in kind])


def called_here(refusal: CompileError, name: str, span: Span | None) -> CompileError:
    """A mistake inside a definition, with the innermost few calls that led to it."""
    if isinstance(refusal, LimitError):
        return refusal
    words = phrase("common.called-here", name=name)
    return CompileError(
        *(d.also(words, span) if len(d.related) < 3 else d for d in refusal.diagnostics)
    )


def _calls(body: syntax.Statements) -> Iterator[syntax.Name]:
    """The gates that a definition calls. It may hold nothing that is not unitary."""
    for node in body:
        match node:
            case syntax.Plain():
                text = node.span.text
                start = node.span.start + text.index(node.name, text.rfind("@") + 1)
                yield syntax.Name(Span(node.span.source, start, start + len(node.name)), node.name)
            case syntax.GateCall():
                yield node.gate
            case syntax.For() | syntax.Block():
                yield from _calls(node.body)
            case syntax.If():
                yield from _calls(node.body + node.otherwise)
            case syntax.Directive(kind="barrier" | "delay" | "nop") | syntax.Alias():
                pass
            case syntax.Declaration(qualifier="const"):
                pass
            case _:
                raise error("qasm.not-unitary", node.span)
