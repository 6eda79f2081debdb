"""The values that the parts of a failed assertion had, in the shot that failed it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from nm_core import Diagnostic, Program, Source, Span, ir
from nm_core.diagnostics import phrase
from nm_core.diagnostics.wording import clipped
from nm_core.running.run import run_entry
from nm_core.running.script import retrace, script_of
from nm_core.semantics.operators import evaluate
from nm_passes.notation import value_text
from nm_passes.parse.nm import parse_expression, syntax
from nm_passes.stack import deep_stack

_MOST_OPERANDS = 8
_LONGEST = 100


def with_operands(
    failure: Diagnostic, program: Program, test: ir.Entry, seed: int, backend: str
) -> Diagnostic:
    """The same diagnostic with a line for each operand, and with them under `values` in JSON."""
    if failure.span is None:
        return failure
    rows: tuple[str, ...] = ()
    if "rows" in failure.data:
        bare = replace(test, checks=(), result=None)
        rows = run_entry(program, bare, None, seed, backend).rows or ()
        condition, bits = _failed_check(test, rows), bytearray(test.routine.bit_count)
    else:
        condition, bits = _failed_assertion(test, str(failure.data["bits"]))
    values = {}
    for text, operand in _operands(failure.span, condition, program)[:_MOST_OPERANDS]:
        # A guard may have kept this operand from being evaluated.
        with suppress(IndexError):
            values[text] = value_text(evaluate(operand, bits, rows))
    words = failure.words
    for text, value in values.items():
        shown = {"operand": clipped(text, _LONGEST), "value": clipped(value, _LONGEST)}
        words = phrase("tool.operand", before=words, **shown)
    return replace(failure, words=words).with_data(values=values)


def _failed_check(test: ir.Entry, rows: tuple[str, ...]) -> ir.Expr | None:
    return next((check for check, _ in test.checks if not evaluate(check, (), rows)), None)


def _failed_assertion(test: ir.Entry, measured: str) -> tuple[ir.Expr | None, bytearray]:
    """Follows the shot again. It lists only the bits measured, which are in program order."""
    count = test.routine.bit_count
    is_whole, results = len(measured) == count, map(int, measured)
    bits = bytearray(results if is_whole else count)
    for step in retrace(script_of(test.routine), bits):
        if type(step) is ir.Measure and not is_whole:
            for bit in step.bits:
                bits[bit] = next(results, 0)
        elif type(step) is ir.Assert and not evaluate(step.condition, bits):
            return step.condition, bits
    return None, bits


def _operands(span: Span, condition: ir.Expr | None, program: Program) -> list[tuple[str, ir.Expr]]:
    node = parse_expression(Source(span.text), program.options.profile, lambda _: None)
    if node is None or condition is None:
        return []
    with deep_stack():
        pairs = list(_paired(node, condition, is_whole=True))
    return [(" ".join(span.text[part.start : part.end].split()), expr) for part, expr in pairs]


def _paired(
    node: syntax.Expression, expr: ir.Expr, is_whole: bool = False
) -> Iterator[tuple[syntax.Node, ir.Expr]]:
    """Matches the written operands with the built ones, as far as folding has left them alike."""
    node = syntax.ungrouped(node)
    written: Sequence[syntax.Expression] = ()
    operator = None
    if isinstance(node, syntax.Chain) and (is_whole or node.rest[0][0][0] in "&|=!<>"):
        written, operator = [node.first, *(operand for _, operand in node.rest)], node.rest[0][0]
    elif isinstance(node, syntax.Unary) and node.operator == "!":
        written, operator = [node.operand], "!"
    if isinstance(expr, ir.Apply) and (expr.operator, len(expr.operands)) == (
        operator,
        len(written),
    ):
        for part, operand in zip(written, expr.operands, strict=True):
            yield from _paired(part, operand)
    elif not isinstance(node, syntax.Constant):
        yield node, expr
