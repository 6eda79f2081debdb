"""`main` and tests: the routines that run by themselves, and may hold `sample` or `collect`."""

from collections.abc import Iterator

from nm_core import CompileError, Span, ir
from nm_core.diagnostics import diagnostic, phrase
from nm_core.profiles import MOST_SHOTS
from nm_core.semantics.flatten import flatten
from nm_passes.monomorphize.calls.instances import build_routine, definition_of, frame_for
from nm_passes.monomorphize.expressions import classical
from nm_passes.monomorphize.expressions.evaluator import structural
from nm_passes.monomorphize.expressions.types import size
from nm_passes.monomorphize.state.frame import Abandoned, Build, Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import Classical, Special, Type, Value, type_of
from nm_passes.monomorphize.statements.bindings import annotated, check_not_shadowing
from nm_passes.monomorphize.statements.blocks import build_block, build_statement
from nm_passes.monomorphize.statements.flow import Exit, in_sequence
from nm_passes.monomorphize.statements.forecast import paced
from nm_passes.parse.nm import syntax


def build_entry(build: Build, symbol: Symbol) -> ir.Entry:
    return _EntryBuilder(frame_for(build, symbol, (), None), definition_of(symbol)).entry()


class _EntryBuilder:
    def __init__(self, frame: Frame, node: syntax.Definition) -> None:
        self._frame = frame
        self._node = node
        self._sampled_at: Span | None = None
        self._may_have_returned = False
        self._returned_already: tuple[ir.Expr, ...] = ()
        self._shots: int | None = None
        self._collect: ir.Collect | None = None
        self._checks: list[tuple[ir.Expr, Span]] = []

    def entry(self) -> ir.Entry:
        frame, node = self._frame, self._node
        if node.parameters or node.generics or node.kind not in ("fn", "test"):
            raise frame.error("type.main-signature", node.name)
        steps = map(self._statement, paced(frame, node.body.statements))
        instance = build_routine(frame, lambda: in_sequence(frame, steps))
        result = None
        if not isinstance(instance.result, Special):
            result = classical.lift(frame, instance.result, node.name).expr
        return ir.Entry(
            node.name.text,
            instance.routine,
            result,
            self._shots,
            self._collect,
            tuple(self._checks),
            row_reads=tuple(frame.build.row_reads) if self._collect else (),
        )

    def _statement(self, node: syntax.Statement) -> Exit | None:
        frame = self._frame
        try:
            if isinstance(node, syntax.Sample):
                returned = self._sample(node)
            elif isinstance(node, syntax.Binding) and isinstance(node.value, syntax.Collect):
                self._bind_rows(node, node.value)
                returned = None
            elif self._sampled_at:
                returned = self._after_sampling(node)
            else:
                returned = build_statement(frame, node)
        except CompileError as refusal:
            frame.build.report(*refusal.diagnostics)
        except Abandoned:
            frame.build.errors += 1
        else:
            self._may_have_returned |= returned is not None
            return returned
        # What follows a failed `sample` or `collect` would only repeat the news.
        return Exit(Special.POISON, node)

    def _claim(self, count: syntax.Expression) -> None:
        if self._sampled_at:
            second = diagnostic("type.misplaced-sampling", self._frame.span(count))
            raise CompileError(second.also(phrase("type.sampled-here"), self._sampled_at))
        self._sampled_at = self._frame.span(count)

    def _sample(self, node: syntax.Sample) -> Exit | None:
        frame = self._frame
        self._claim(node.count)
        cap = frame.build.profile.sample_cap
        if cap and (asked := structural(frame, node.count, "sample")) > cap:
            frame.build.report(
                diagnostic("comptime.capped", frame.span(node.count), value=asked, cap=cap)
            )
            self._shots = cap
        else:
            self._shots = size(frame, node.count, "sample", MOST_SHOTS)
        return build_block(frame, node.body)

    def _bind_rows(self, binding: syntax.Binding, node: syntax.Collect) -> None:
        frame = self._frame
        self._claim(node.count)
        count = size(frame, node.count, "collect", frame.build.profile.collect_rows)
        own_result, frame.result_type = frame.result_type, None
        returned = build_block(frame, node.body)
        frame.result_type = own_result
        row: Value = returned.value if returned and returned.is_certain else Special.NOTHING
        if row is Special.POISON:
            raise Abandoned
        if self._may_have_returned or type_of(row).name != "BitVec":
            raise frame.error("type.collect-row", node.count)
        assert isinstance(row, Classical)
        self._collect = ir.Collect(count, row.expr)
        frame.build.collected = count
        check_not_shadowing(frame, binding.name)
        rows = Classical(Type("Rows", row.type.sizes), ir.Rows())
        frame.bind(binding.name.text, annotated(frame, binding, rows))

    def _after_sampling(self, node: syntax.Statement) -> Exit | None:
        frame, width = self._frame, self._frame.width
        with frame.capturing() as ops:
            returned = build_statement(frame, node)
        spent = ir.budget_of(ops)
        if spent.operations > spent.conditions or frame.width > width:
            late = diagnostic("type.after-sampling", frame.span(node))
            raise CompileError(late.also(phrase("type.sampled-here"), self._sampled_at))
        if not self._collect:
            frame.ops += ops
            return returned
        checks = list(_assertions(ops, self._returned_already))
        read = [condition for condition, _ in checks]
        if returned:
            read += [
                part.expr for part in (returned.value, returned.when) if isinstance(part, Classical)
            ]
            self._returned_already += (returned.when.expr,)
        if any(map(ir.bits_read, read)):
            raise frame.error("type.bit-after-collect", node)
        self._checks += checks
        return returned


def _assertions(
    body: list[ir.Operation] | ir.Body, excuses: tuple[ir.Expr, ...]
) -> Iterator[tuple[ir.Expr, Span]]:
    """The assertions of a classical body, each true outright where it would not be reached."""
    for op in flatten(body):
        if isinstance(op, ir.If):
            yield from _assertions(op.body, (*excuses, ir.Apply("!", (op.condition,))))
            yield from _assertions(op.otherwise, (*excuses, op.condition))
        elif isinstance(op, ir.Assert) and op.span:
            yield ir.Apply("||", (*excuses, op.condition)) if excuses else op.condition, op.span
