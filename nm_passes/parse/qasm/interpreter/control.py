"""Branches and loops. What is known now is decided now, and the rest becomes `If`."""

import math
from collections.abc import Callable, Iterable, Sequence

from nm_core import ir
from nm_core.diagnostics import error
from nm_core.source import Span
from nm_passes.parse.qasm.grammar import syntax
from nm_passes.parse.qasm.grammar.scanner import over_limit
from nm_passes.parse.qasm.interpreter import arithmetic, values
from nm_passes.parse.qasm.interpreter.evaluation import Evaluator
from nm_passes.parse.qasm.interpreter.state import Cell, Scope, State
from nm_passes.parse.qasm.interpreter.subroutines import Exit, declare_value
from nm_passes.parse.qasm.interpreter.values import Bits, Qubits, Runtime, Type, Value

_ROUND_STEPS = 10
"""What one round of a loop costs beside its statements."""
_WHILE_STEPS = 200
"""The same for `while`, which cannot be sized before it runs and so must give up sooner."""

_NOT_REUSED = (Bits, Qubits)
"""A round's scope serves the next, unless it may hold what these mean as operands."""

Arm = Callable[[], Exit | None]


class Control:
    """`run` executes statements in the present scope."""

    def __init__(
        self, state: State, evaluator: Evaluator, run: Callable[[syntax.Statements], Exit | None]
    ) -> None:
        self._state = state
        self._evaluator = evaluator
        self._run = run
        self._rounds = 1
        """How often the enclosing loops will come back here, as far as that is certain."""

    def block(self, body: syntax.Statements, span: Span) -> Exit | None:
        if not body:
            return None
        state = self._state
        rounds, self._rounds = self._rounds, 1
        try:
            with state.inside(Scope(state.scope)):
                state.descend(span)
                return self._run(body)
        finally:
            self._rounds = rounds

    def branch(self, node: syntax.If) -> Exit | None:
        condition = values.as_truth(self._evaluator.value(node.condition), node.condition.span)
        if not isinstance(condition, Runtime):
            return self.block(node.body if condition else node.otherwise, node.span)
        return self._fork(
            condition,
            lambda: self.block(node.body, node.span),
            lambda: self.block(node.otherwise, node.span),
            node.span,
        )

    def switch(self, node: syntax.Switch) -> Exit | None:
        subject = self._evaluator.value(node.subject)

        def matches(label: syntax.Expression) -> bool | Runtime:
            equal = arithmetic.binary("==", subject, self._evaluator.integer(label), label.span, 1)
            return values.as_truth(equal, label.span)

        def from_case(first: int) -> Exit | None:
            for place, (labels, body) in enumerate(node.cases[first:], first):
                tests = [test for test in map(matches, labels) if test is not False]
                if True in tests:
                    return self.block(body, node.span)
                if tests:
                    if len(self._state.journal) > self._state.profile.depth:
                        raise over_limit(
                            "qasm.too-deep", node.span, limit=self._state.profile.depth
                        )
                    return self._fork(
                        values.applied("||", *tests),
                        lambda: self.block(body, node.span),  # noqa: B023
                        lambda: from_case(place + 1),  # noqa: B023
                        node.span,
                    )
            return self.block(node.default, node.span)

        return from_case(0)

    def _fork(self, condition: Runtime, then: Arm, otherwise: Arm, span: Span) -> Exit | None:
        state, frame = self._state, self._state.frame
        state.admit(condition, span)
        state.grow(1, span)
        measured = len(frame.measured)
        (body, first, left), (rest, second, also_left) = self._arm(then), self._arm(otherwise)
        frame.ops.append(ir.If(condition.expr, body, rest, span))

        def merged(a: Value, b: Value) -> Value:
            value = values.chosen(condition, a, b, span)
            if value is not a:
                if not set(frame.measured[measured:]).isdisjoint(ir.bits_read(condition.expr)):
                    raise error("qasm.unsupported-overwrite", span)
                frame.copied.update(ir.bits_read(condition.expr))
            return state.admit(value, span)

        for cell in first | second:
            if cell.depth <= state.depth:
                state.write(cell, merged(first.get(cell, cell.value), second.get(cell, cell.value)))
        jump = left or also_left
        if jump and not (left and also_left and left.kind == also_left.kind):
            raise error("qasm.unsupported-jump", jump.span, name=jump.kind)
        if left and also_left and left.value is not None and also_left.value is not None:
            return Exit(left.kind, left.span, merged(left.value, also_left.value))
        return left

    def _arm(self, arm: Arm) -> tuple[ir.Body, dict[Cell, Value], Exit | None]:
        """Runs an arm and undoes its writes. Gives its operations, and the values that it left."""
        with self._state.captured() as (ops, written):
            left = arm()
        after = {cell: cell.value for cell in written}
        for cell, value in written.items():
            cell.value = value
        return tuple(ops), after, left

    def repeat_while(self, node: syntax.While) -> Exit | None:
        while True:
            self._state.charge(_WHILE_STEPS, node.span)
            condition = values.as_truth(self._evaluator.value(node.condition), node.condition.span)
            if isinstance(condition, Runtime):
                raise error("qasm.unsupported-while", node.span)
            if not condition:
                return None
            left = self.block(node.body, node.span)
            if left and left.kind != "continue":
                return None if left.kind == "break" else left

    def loop(self, node: syntax.For) -> Exit | None:
        state, frame = self._state, self._state.frame
        items = self._items(node.values)
        count = _count(items)
        if not count:
            return None
        kind = self._evaluator.type(node.type) if node.type else None
        size, bits, shift = frame.size, frame.bit_count, frame.shift
        is_used = node.variable.name in node.mentions
        rounds = self._rounds
        try:
            with state.captured() as (ops, written):
                if is_used:
                    self._expect(node, count)
                left = self._iterate(node, kind, items[:1])
                changes = frame.bit_count != bits or any(
                    cell.depth <= state.depth and cell.value != old for cell, old in written.items()
                )
                is_same = not (is_used or changes or left)
                if not is_same and not left:
                    self._rounds = rounds
                    self._expect(node, count)
                    left = self._iterate(node, kind, items[1:])
        finally:
            self._rounds = rounds
        if is_same and frame.size != size:
            state.grow((frame.size - size) * (count - 1), node.span)
            frame.shift = math.remainder(shift + (frame.shift - shift) * count, math.tau)
            frame.ops.append(ir.Repeat(count, tuple(ops), node.span, "for"))
        elif ops and not left and isinstance(items, range) and items.step == 1:
            frame.ops.append(ir.Loop(node.variable.name, items.start, count, tuple(ops), node.span))
        else:
            frame.ops += ops
        return None if left and left.kind == "break" else left

    def _expect(self, node: syntax.For, count: int) -> None:
        """Refuses a loop that cannot fit before its first round, not after millions of them."""
        can_leave = not node.mentions.isdisjoint(("break", "return", "end"))
        self._rounds = 1 if can_leave else self._rounds * count
        if self._rounds * _ROUND_STEPS > self._state.profile.steps:
            raise over_limit("qasm.too-long", node.span, limit=self._state.profile.steps)

    def _iterate(self, node: syntax.For, kind: Type | None, items: Iterable[Value]) -> Exit | None:
        state, name = self._state, node.variable
        declares = not syntax.DECLARING.isdisjoint(map(type, node.body))
        outer, scope = state.scope, None
        with state.inside(outer):
            state.descend(node.span)
            for item in items:
                state.charge(_ROUND_STEPS, node.span)
                value = values.convert(item, kind, name.span) if kind else item
                if scope and not declares and type(value) not in _NOT_REUSED:
                    scope.names[name.name].cells[0].value = value
                else:
                    scope = state.scope = Scope(outer)
                    named = kind or Type("bit" if isinstance(value, Bits) else "int")
                    declare_value(state, name, named, value, False)
                    scope = None if type(value) in _NOT_REUSED else scope
                left = self._run(node.body)
                if left and left.kind != "continue":
                    return left
        return None

    def _items(self, node: syntax.Expression | syntax.Range) -> Sequence[Value]:
        if isinstance(node, syntax.Range):
            return self._evaluator.span_of(node)
        value = self._state.keep(self._evaluator.value(node), node.span)
        if isinstance(value, Bits):
            return [Bits((item,)) for item in value.items]
        if not isinstance(value, tuple):
            raise values.mismatch(value, values.described(()), node.span)
        return value


def _count(items: Sequence[Value]) -> int:
    # `len` cannot give the length of a range of over 2^63 values.
    return (
        max(-((items.start - items.stop) // items.step), 0) if type(items) is range else len(items)
    )
