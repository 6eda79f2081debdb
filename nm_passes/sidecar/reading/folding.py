"""Checks a comptime record by evaluating its expressions again."""

from collections.abc import Mapping

from nm_core import CompileError, Context, Source
from nm_core.profiles import MOST_SHOTS
from nm_passes.monomorphize.interface import fold_integer
from nm_passes.parse.nm import parse_expression, syntax, tokenize
from nm_passes.sidecar.format.comptime import ComptimeRecord, ComptimeSource
from nm_passes.sidecar.format.records import inconsistent


def folded_source(text: str, values: Mapping[str, int], outer: Context) -> ComptimeSource | None:
    if tokenize(text).comments or not text.isprintable():
        return None
    source, context = Source(text), Context(outer.options, outer.registry)
    if (expression := _parsed(source, context)) is None:
        return None
    names = [node.text for node in syntax.descendants(expression) if type(node) is syntax.Name]
    known = {name: values[name] for name in names if name in values}
    value = fold_integer(expression, source, known, context)
    if value is None or context.log.has_errors:
        return None
    return ComptimeSource(text, value, tuple(dict.fromkeys(names)))


def _parsed(source: Source, context: Context) -> syntax.Expression | None:
    try:
        return parse_expression(source, context.options.profile, context.report)
    except CompileError:
        return None


def check_record(record: ComptimeRecord, context: Context) -> None:
    values: dict[str, int] = {}
    for constant in record.constants:
        _check_source(constant.source, constant.line, values, context)
        values[constant.name] = constant.source.folded_value
    profile = context.options.profile
    budgets = {
        **dict.fromkeys(("qreg", "BitVec"), profile.register_width),
        "vector-param": profile.angle_array,
        "collect": profile.collect_rows,
        "sample": 2**profile.integer_bits if profile.sample_cap else MOST_SHOTS,
    }
    for use in record.uses:
        _check_source(use.source, use.line, values, context)
        if use.position in budgets and not 0 < use.source.folded_value <= budgets[use.position]:
            raise inconsistent("over-budget", line=use.line, position=use.position)


def _check_source(
    source: ComptimeSource, line: int, values: Mapping[str, int], context: Context
) -> None:
    if folded_source(source.source_expression, values, context) != source:
        raise inconsistent("wrong-fold", line=line)
