"""Refuses code that is sure to pass a limit, before the work is done.

Every count here is a lower bound, so a forecast never refuses what would have fitted. One is made
only when the work so far bodes ill.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

from nm_core import CompileError, Source, ir
from nm_passes.monomorphize.expressions.evaluator import evaluate
from nm_passes.monomorphize.primitives.gates import SHAPES
from nm_passes.monomorphize.state.frame import STEPS_FOR_A_ROUTINE, Abandoned, Build, Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import Qubits, Value
from nm_passes.monomorphize.statements.extents import Loop, extent, loop_cap
from nm_passes.parse.nm import syntax

_MILESTONES = frozenset(1 << power for power in range(10, 20))
_ROUTINES_A_DEFINITION = 8
_LONG_LOOP = 1000
_ITERATIONS_ON_SUSPICION = 30_000
_COSTLY_STATEMENT = 10_000


def paced(frame: Frame, statements: Sequence[syntax.Statement]) -> Iterator[syntax.Statement]:
    """The statements of a block. After one so costly that the rest may not fit, looks at those."""
    build, remaining = frame.build, iter(statements)
    for done, statement in enumerate(remaining, 1):
        before = build.steps
        yield statement
        cost = build.steps - before
        if cost > _COSTLY_STATEMENT and cost * (len(statements) - done) > build.steps_left:
            _Forecast(frame, _certain(frame.source, statements[done:]), build.steps_left).check()
            break
    yield from remaining


def check_loop(frame: Frame, node: Loop, count: int, steps: int, routines: int) -> None:
    """Looks at a loop whose first iteration took some steps and built some routines."""
    build = frame.build
    enough = build.steps_left + steps
    is_likely = steps * count > enough or routines * count > build.profile.instantiations
    if is_likely or (count > _LONG_LOOP and any(map(_may_grow, node.body.statements))):
        forecast = _Forecast(
            frame, _certain(frame.source, [node]), enough, node, is_likely and routines > 0
        )
        forecast.check(math.inf if is_likely else _ITERATIONS_ON_SUSPICION)


def check_call_tree(build: Build) -> None:
    """Looks at the routines being built, as calls that double may each need a new routine."""
    count = len(build.instances)
    if count not in _MILESTONES or count < _ROUTINES_A_DEFINITION * len(build.instantiated):
        return
    known: dict[Symbol, int] = {}
    for frame in build.stack:
        assert frame.symbol is not None
        least = _least_gates(frame.symbol, known, build.profile.depth)
        frame.check_size(ir.Budget(gates=least), frame.symbol.node.name)


def _least_gates(symbol: Symbol, known: dict[Symbol, int], depth: int) -> int:
    node, namespace = symbol.node, symbol.namespace
    if symbol not in known and depth and isinstance(node, syntax.Definition):
        known[symbol] = total = 0
        parameters = {parameter.name.text for parameter in node.parameters}
        for call in filter(None, map(_call_in, _certain(symbol.source, node.body.statements))):
            if (name := _local_name(call)) in parameters:
                continue
            if name in SHAPES and name not in namespace.hidden_gates:
                total += 1
            elif name in namespace.symbols:
                total += _least_gates(namespace.symbols[name], known, depth - 1)
        known[symbol] = total
    return known.get(symbol, 0)


class _Forecast:
    """The steps that some statements must take, and the routines that they must have."""

    def __init__(
        self,
        frame: Frame,
        statements: list[syntax.Statement],
        enough: int,
        unrolled: Loop | None = None,
        counts_routines: bool = False,
    ) -> None:
        self._frame = frame
        self._statements = statements
        self._enough = enough
        self._unrolled = unrolled
        self._counts_routines = counts_routines
        parts = (part for node in statements for part in syntax.descendants(node))
        self._rebound = {part.name.text for part in parts if type(part) is syntax.Binding}
        """Names that do not have their values yet."""
        self._foreseeable: dict[int, bool] = {}
        self._steps = 0
        self._patience = math.inf
        self._routines: set[tuple[object, ...]] = set()
        self._generic: set[tuple[object, ...]] = set()

    def check(self, patience: float = math.inf) -> None:
        """Looks at no more than `patience` iterations one by one."""
        frame, build, self._patience = self._frame, self._frame.build, patience
        # Looking ahead must cost no steps, and must not pass for a check of any position.
        spent, folded, build.folded = build.steps, build.folded, {}
        for node in self._statements:
            self._add(node, 1)
            if len(self._generic) > (limit := build.profile.instantiations):
                raise frame.over_limit("oracle.instantiations", node, limit=limit)
            if self._is_over:
                raise frame.over_limit("oracle.steps", node, limit=build.profile.steps)
        build.steps, build.folded = spent, folded

    @property
    def _is_over(self) -> bool:
        build = self._frame.build
        new = max(len(self._routines) - len(build.instances), 0)
        too_long = self._steps + new * STEPS_FOR_A_ROUTINE > self._enough
        return too_long or len(self._generic) > build.profile.instantiations

    def _add(self, node: syntax.Statement, times: int) -> None:
        self._frame.build.steps = 0
        self._steps += times * (type(node) is not syntax.Call)
        try:
            if call := _call_in(node):
                self._add_call(call, times)
            elif isinstance(node, syntax.Binding):
                self._steps += times * _operators(node.value)
            elif isinstance(node, Loop):
                self._add_loop(node, times)
            else:
                for inner in self._surely_built(node):
                    self._add(inner, times)
        except (CompileError, Abandoned):
            pass

    def _surely_built(self, node: syntax.Statement) -> Sequence[syntax.Statement]:
        if isinstance(node, syntax.Within):
            return node.compute.statements + node.body.statements
        if isinstance(node, syntax.If) and isinstance(test := self._value(node.condition), int):
            arm = node.body if test else node.otherwise
            return arm.statements if isinstance(arm, syntax.Block) else [arm] if arm else ()
        return ()

    def _add_loop(self, node: Loop, times: int) -> None:
        frame = self._frame
        start, count = extent(frame, node)
        count = min(count, loop_cap(frame) or count)
        variable = node.variable.text if isinstance(node, syntax.For) else ""
        if not (node is self._unrolled or (isinstance(node, syntax.For) and node.uses_variable)):
            count = min(count, 1)
        self._steps += times * count
        varying = []
        mark = frame.open_scope()
        frame.bind(variable, start, structural=True)
        for part in node.body.statements if count else ():
            if self._varies(part):
                varying.append(part)
            else:
                self._add(part, times * count)
        for value in range(start, start + count) if varying else ():
            self._patience -= 1
            if self._patience < 0 or self._is_over:
                break
            frame.names[variable] = value
            for part in varying:
                self._add(part, times)
        frame.close_scope(mark)

    def _varies(self, node: syntax.Statement) -> bool:
        if call := _call_in(node):
            return _may_grow(call) or self._is_counted(call)
        return isinstance(node, Loop | syntax.If | syntax.Within)

    def _is_counted(self, call: syntax.Call) -> bool:
        name, frame = _local_name(call), self._frame
        return self._counts_routines and name in frame.namespace.symbols and name not in frame.names

    def _add_call(self, call: syntax.Call, times: int) -> None:
        is_gate, is_counted = _local_name(call) in SHAPES, self._is_counted(call)
        numbers = []
        for argument in call.arguments:
            is_register = isinstance(argument, syntax.Name | syntax.Slice)
            value = self._value(argument) if is_register or is_counted else None
            width = value.size if isinstance(value, Qubits) else is_gate and not is_counted
            self._steps += times * (width + _operators(argument))
            numbers.append(value if isinstance(value, int | float) else None)
        if is_counted:
            written = call.callee.arguments if isinstance(call.callee, syntax.Reference) else None
            generic = _local_name(call), *map(self._value, written or ())
            self._routines.add((*generic, *numbers))
            if written:
                self._generic.add(generic)

    def _value(self, node: syntax.Expression) -> Value | None:
        """What an expression will be, if that is known now and finding out changes nothing."""
        if id(node) not in self._foreseeable:
            self._foreseeable[id(node)] = not any(
                type(part) is syntax.Call
                or (type(part) is syntax.Name and part.text in self._rebound)
                for part in syntax.descendants(node)
            )
        return evaluate(self._frame, node) if self._foreseeable[id(node)] else None


def _certain(source: Source, statements: Sequence[syntax.Statement]) -> list[syntax.Statement]:
    """Those before the first that may return."""

    def stays(node: syntax.Statement) -> bool:
        if source.text.find("return", node.start, node.end) < 0:
            return True
        return syntax.Return not in map(type, syntax.descendants(node))

    return list(takewhile(stays, statements))


def _call_in(node: syntax.Statement) -> syntax.Call | None:
    match node:
        case syntax.Call():
            return node
        case syntax.Modified(call=call) | syntax.Binding(value=syntax.Call() as call):
            return call
    return None


def _local_name(call: syntax.Call) -> str:
    """The name called, or nothing if it comes after a package's."""
    callee = call.callee
    return (
        callee.text if isinstance(callee, syntax.Name) else callee.name.text * (not callee.package)
    )


def _operators(node: syntax.Expression) -> int:
    """How many operators, each a step, are sure to be evaluated."""
    if isinstance(node, syntax.Index):
        return _operators(node.index)
    if isinstance(node := syntax.ungrouped(node), syntax.Chain):
        may_stop = node.rest[0][0] in ("&&", "||")
        operands = [node.first] + ([] if may_stop else [operand for _, operand in node.rest])
        return len(node.rest) + sum(map(_operators, operands))
    return 0


def _may_grow(node: syntax.Node) -> bool:
    """Whether a statement may cost far more in a later iteration than in the first."""
    return any(
        type(part) is syntax.Slice or (type(part) is syntax.For and part.uses_variable)
        for part in syntax.descendants(node)
    )
