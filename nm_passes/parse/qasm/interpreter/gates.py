"""Gate definitions and gate calls."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from operator import itemgetter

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
    declares: bool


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
        self.known: dict[str, Standard | Defined] = dict(standard.BUILT_IN[state.version])
        if state.version == 2:
            self.known |= {**standard.EXTRAS, "gphase": standard.PENNYLANE_PHASE}

    def include(self, library: str, span: Span) -> None:
        for name, gate in standard.LIBRARIES[library].items():
            if isinstance(earlier := self.known.get(name), Defined):
                raise redefinition(syntax.Name(span, name), earlier.node.name.span)
            self.known[name] = gate
            self._fixed.setdefault(name, span)
        for name, gate in (standard.LIBRARIES["qelib1.inc"] | standard.EXTRAS).items():
            self.known.setdefault(name, gate)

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
        declares = not syntax.DECLARING.isdisjoint(map(type, node.body or ()))
        gate = Defined(*shape, node, {}, depth, self._parameters(node), registers, declares)
        if node.body is not None and alike:
            self._check_alike(gate, alike)
        elif node.body is not None and not node.angles:
            # Built now, so that its mistakes show even if nothing calls it.
            self._instance(gate, (), None)
        if name in self.known:
            self._state.globals.wires = {}
        self.known[name] = alike or gate
        self._fixed[name] = node.name.span

    def apply(self, node: syntax.GateCall) -> None:
        evaluator, name, span = self._evaluator, node.gate.name, node.span
        gate = self._find(node.gate)
        if len(node.angles) != gate.angles:
            raise error(
                "qasm.angle-count", span, name=name, wanted=gate.angles, found=len(node.angles)
            )
        angles = tuple(map(evaluator.real, node.angles))
        amounts = [(modifier.kind, self._amount(modifier)) for modifier in node.modifiers]
        controls = controls_of(amounts) if amounts else 0
        operands = list(map(evaluator.qubits, node.operands))
        if not gate.qubits:
            # A global phase may name the qubits of its scope, which changes nothing.
            del operands[controls:]
        if len(operands) != controls + gate.qubits:
            wanted = controls + gate.qubits
            raise error("qasm.qubit-count", span, name=name, wanted=wanted, found=len(operands))
        if gate is standard.PENNYLANE_PHASE and not is_whole_turns(2 * angles[0]):
            self._state.context.report(diagnostic("qasm.pennylane-phase", span))
        rows = self._broadcast(operands, node)
        if len(rows) > 1 and type(gate) is Standard and gate.base and not amounts:
            self._place_across(name, gate, angles, rows, span)
        else:
            for wires in rows:
                self.place(name, gate, amounts, angles, wires, span)

    def _place_across(
        self, name: str, gate: Standard, angles: Angles, rows: list[Wires], span: Span
    ) -> None:
        frame = self._state.frame
        self._state.grow(len(rows), span)
        targets, controls = (
            map(itemgetter(part), rows)
            for part in (slice(gate.controls, None), slice(gate.controls))
        )
        frame.ops += map(
            ir.Gate, repeat(gate.base), targets, controls, repeat(angles), repeat(span)
        )
        if name in self._shifts:
            frame.add_shift(math.remainder(self._shifts[name](*angles), math.tau) * len(rows), span)

    def place(
        self,
        name: str,
        gate: Standard | Defined,
        amounts: Sequence[tuple[str, float]],
        angles: Angles,
        wires: Wires,
        span: Span,
    ) -> None:
        """Adds a gate under its modifiers. Their controls are the first wires."""
        frame, cut = self._state.frame, len(wires) - gate.qubits
        body, size, shift = self._bare(name, gate, angles, wires[cut:], span)
        for kind, amount in reversed(amounts):
            if kind == "inv":
                body, shift = modifiers.inverted(body, span), -shift
            elif kind != "pow":
                count, is_open = int(amount), kind == "negctrl"
                controls = wires[cut - count : cut]
                body = modifiers.controlled(body, controls, [not is_open] * count, span)
                if shift and not is_whole_turns(shift):
                    frame.controlled_shift = frame.controlled_shift or span
                cut, size, shift = cut - count, size + 2 * count * is_open, 0.0
            else:
                size = size * abs(int(amount)) if amount.is_integer() else 3
                raised = modifiers.powered(body if size else (), amount, span)
                if raised is None:
                    raise error("qasm.unsupported-root", span)
                body, shift = raised, shift * amount
        self._state.grow(size, span)
        frame.ops += body
        if shift:
            frame.add_shift(shift, span)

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
        with state.inside(Scope(gate.scope) if gate.declares else gate.scope, frame):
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
        if gate := self.known.get(name.name):
            return gate
        library = "stdgates.inc" if self._state.version == 3 else "qelib1.inc"
        if name.name in standard.LIBRARIES[library] and name.name not in self._state.damaged:
            self._state.damaged.update(standard.LIBRARIES[library])
            raise error("qasm.not-included", name.span, name=name.name, library=library)
        raise self._state.unknown(name.name, name.span, self.known)

    def _amount(self, modifier: syntax.Modifier) -> float:
        if modifier.argument is None:
            return 1.0
        if modifier.kind == "pow":
            return self._evaluator.real(modifier.argument)
        amount = known_real(self._evaluator.value(modifier.argument), modifier.argument.span)
        if amount < 1 or not amount.is_integer():
            raise error("qasm.not-positive", modifier.argument.span, value=f"{amount:g}")
        return amount

    def _broadcast(self, operands: Sequence[Qubits], node: syntax.GateCall) -> list[Wires]:
        """The wires of each gate that a call stands for."""
        sizes = [len(operand.wires) for operand in operands if not operand.single]
        if sizes and len(distinct := sorted(set(sizes))) > 1:
            raise error("qasm.broadcast", node.span, first=distinct[0], second=distinct[1])
        cost = 2 + len(operands) + len(node.modifiers)
        self._state.charge(cost * (sizes[0] if sizes else 1), node.span)
        if sizes:
            columns = (repeat(o.wires[0]) if o.single else o.wires for o in operands)
            rows = list(zip(*columns, strict=False))
        else:
            rows = [tuple([operand.wires[0] for operand in operands])]
        for wires in rows if len(operands) > 1 else ():
            if len(set(wires)) != len(wires):
                first: dict[int, int] = {}
                again = next(k for k, wire in enumerate(wires) if first.setdefault(wire, k) != k)
                raise error("qasm.overlap", node.operands[again].span, name=node.gate.name)
        return rows


def controls_of(amounts: Sequence[tuple[str, float]]) -> int:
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
                yield from _plain_calls(node)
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


def _plain_calls(node: syntax.Plain) -> Iterator[syntax.Name]:
    seen = {"barrier"}
    for form, span in zip(node.forms, node.spans, strict=True):
        if form.name in ("measure", "reset"):
            raise error("qasm.not-unitary", span)
        if form.name not in seen:
            seen.add(form.name)
            text = span.text
            start = span.start + text.index(form.name, text.rfind("@") + 1)
            yield syntax.Name(Span(span.source, start, start + len(form.name)), form.name)
