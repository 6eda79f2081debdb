"""Refuses code that is sure to pass a limit, before the work is done.

Every count here is a lower bound, so a forecast never refuses what would have fitted. One is made
only when the work so far bodes ill.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from nm_core import CompileError, ir
from nm_passes.monomorphize.expressions.evaluator import evaluate, integer
from nm_passes.monomorphize.primitives.gates import SHAPES
from nm_passes.monomorphize.state.frame import Abandoned, Build, Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import Qubits
from nm_passes.monomorphize.statements.extents import Loop, extent, loop_cap
from nm_passes.parse.nm import syntax

_LONG_LOOP = 1000
_COSTLY_STATEMENT = 10_000


def paced(frame: Frame, statements: Sequence[syntax.Statement]) -> Iterator[syntax.Statement]:
    """The statements of a block. After one so costly that the rest may not fit, looks at those."""
    build, remaining = frame.build, iter(statements)
    for done, statement in enumerate(remaining, 1):
        before = build.steps
        yield statement
        cost = build.steps - before
        if cost > _COSTLY_STATEMENT and cost * (len(statements) - done) > build.steps_left:
            _Forecast(frame, _certain(statements[done:]), build.steps_left).check()
            break
    yield from remaining


def check_loop(frame: Frame, node: Loop, count: int, steps: int, instances: int) -> None:
    """Looks at a loop whose first iteration took some steps and made some generic instances."""
    build = frame.build
    enough = build.steps_left + steps
    may_grow = count > _LONG_LOOP and any(map(_cost_varies, node.body.statements))
    has_many = instances * count > build.profile.instantiations
    if may_grow or has_many or steps * count > enough:
        _Forecast(frame, _certain([node]), enough, node, has_many).check()


def check_call_tree(build: Build) -> None:
    """Looks at the routines being built, as calls that double may each need a new routine."""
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
        for call in filter(None, map(_call_in, _certain(node.body.statements))):
            if (name := _local_name(call)) in parameters:
                continue
            if name in SHAPES and name not in namespace.hidden_gates:
                total += 1
            elif name in namespace.symbols:
                total += _least_gates(namespace.symbols[name], known, depth - 1)
        known[symbol] = total
    return known.get(symbol, 0)


class _Forecast:
    """The steps that some statements must take, and the generic instances that they must have."""

    def __init__(
        self,
        frame: Frame,
        statements: list[syntax.Statement],
        enough: int,
        unrolled: Loop | None = None,
        counts_instances: bool = False,
    ) -> None:
        self._frame = frame
        self._statements = statements
        self._enough = enough
        self._unrolled = unrolled
        self._counts_instances = counts_instances
        parts = (part for node in statements for part in syntax.descendants(node))
        self._rebound = {part.name.text for part in parts if type(part) is syntax.Binding}
        """Names that do not have their values yet."""
        self._steps = 0
        self._instances: set[tuple[object, ...]] = set()

    def check(self) -> None:
        frame, build = self._frame, self._frame.build
        # Looking ahead must cost no steps, and must not pass for a check of any position.
        spent, folded, build.folded = build.steps, build.folded, {}
        for node in self._statements:
            self._add(node, 1)
            if self._steps > self._enough:
                raise frame.over_limit("oracle.steps", node, limit=build.profile.steps)
            if self._is_over:
                limit = build.profile.instantiations
                raise frame.over_limit("oracle.instantiations", node, limit=limit)
        build.steps, build.folded = spent, folded

    @property
    def _is_over(self) -> bool:
        most = self._frame.build.profile.instantiations
        return self._steps > self._enough or len(self._instances) > most

    def _add(self, node: syntax.Statement, times: int) -> None:
        self._frame.build.steps = 0
        self._steps += times
        with suppress(CompileError, Abandoned):
            if call := _call_in(node):
                self._steps += times * max(sum(map(self._width, call.arguments)) - 1, 0)
                self._add_instance(call)
            elif isinstance(node, Loop):
                self._add_loop(node, times)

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
            is_counted = self._counts_instances and _const_arguments(_call_in(part))
            if is_counted or isinstance(part, Loop) or _cost_varies(part):
                varying.append(part)
            else:
                self._add(part, times * count)
        for value in range(start, start + count) if varying else ():
            if self._is_over:
                break
            frame.names[variable] = value
            for part in varying:
                self._add(part, times)
        frame.close_scope(mark)

    def _add_instance(self, call: syntax.Call) -> None:
        if self._counts_instances and (written := _const_arguments(call)):
            values = [integer(self._frame, argument) for argument in written]
            self._instances.add((_local_name(call), *values))

    def _width(self, node: syntax.Expression) -> int:
        register = node.base if isinstance(node, syntax.Slice) else node
        if not isinstance(register, syntax.Name) or register.text in self._rebound:
            return 0
        view = evaluate(self._frame, node)
        return view.size if isinstance(view, Qubits) else 0


def _certain(statements: Sequence[syntax.Statement]) -> list[syntax.Statement]:
    """Those before the first that may return."""

    def stays(node: syntax.Statement) -> bool:
        return type(node) is syntax.Call or syntax.Return not in map(type, syntax.descendants(node))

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


def _const_arguments(call: syntax.Call | None) -> tuple[syntax.Expression, ...] | None:
    return call.callee.arguments if call and isinstance(call.callee, syntax.Reference) else None


def _cost_varies(node: syntax.Statement) -> bool:
    if call := _call_in(node):
        return any(isinstance(argument, syntax.Slice) for argument in call.arguments)
    return isinstance(node, syntax.For) and node.uses_variable
