"""Evaluates a unit's global constants and parameters."""

from collections.abc import Sequence

from nm_core import CompileError, Source
from nm_core.options import Parameter
from nm_passes.monomorphize.expressions.evaluator import forward_reference
from nm_passes.monomorphize.expressions.types import coerce, evaluate_for
from nm_passes.monomorphize.state.frame import Abandoned, Build, Frame
from nm_passes.monomorphize.state.symbols import Namespace, Symbol
from nm_passes.monomorphize.state.values import Special, Value, type_of
from nm_passes.monomorphize.statements.bindings import bound_value
from nm_passes.parse.nm import parse_expression, syntax


def evaluate_constants(build: Build, namespace: Namespace) -> None:
    # In source order, but for a value that waits on a `param` below it, or a `param` on a value.
    references: dict[Symbol, list[tuple[syntax.Name, Symbol]]] = {}
    pending = [
        s for s in reversed(namespace.symbols.values()) if isinstance(s.node, syntax.Binding)
    ]
    while pending:
        symbol = pending[-1]
        if symbol not in references:
            references[symbol] = _references(symbol)
            needed = (s for _, s in references[symbol] if s not in references)
            pending += (s for s in needed if "param" in (s.kind, symbol.kind))
        elif pending.pop().name not in namespace.values:
            namespace.values[symbol.name] = _value(build, symbol, references[symbol])


def _references(symbol: Symbol) -> list[tuple[syntax.Name, Symbol]]:
    node, symbols = symbol.node, symbol.namespace.symbols
    names = [
        n for n in syntax.descendants(node) if isinstance(n, syntax.Name) and n is not node.name
    ]
    found = [(name, symbols[name.text]) for name in names if name.text in symbols]
    return [(name, other) for name, other in found if isinstance(other.node, syntax.Binding)]


def _value(build: Build, symbol: Symbol, references: list[tuple[syntax.Name, Symbol]]) -> Value:
    node, frame = symbol.node, Frame(build, symbol.namespace, symbol.source)
    assert isinstance(node, syntax.Binding)
    try:
        for name, other in references:
            is_below = other.source is symbol.source and other.node.start >= node.start
            if is_below and symbol.kind == other.kind == "const":
                raise forward_reference(frame, name, other)
        value = bound_value(frame, node)
        if node.kind == "param":
            if not isinstance(value, int | float | tuple):
                raise frame.error("type.mismatch", node.value, wanted="Angle", found=type_of(value))
            if symbol.name in build.options.params:
                return _override(frame, node, value, build.options.params[symbol.name])
    except CompileError as refusal:
        build.report(*refusal.diagnostics)
        return Special.POISON
    except Abandoned:
        return Special.POISON
    return value


def _override(frame: Frame, node: syntax.Binding, default: Value, given: Parameter) -> Value:
    text = given if isinstance(given, str) else _as_text(given)
    if isinstance(default, tuple) and not text.lstrip().startswith("["):
        text = f"[{text}]"
    source = Source(text, f"--param {node.name.text}")
    build = frame.build
    expression = parse_expression(source, build.profile, build.report)
    if expression is None:
        raise Abandoned
    frame, wanted = Frame(build, frame.namespace, source), type_of(default)
    written = syntax.TypeName(0, 0, wanted.name, (expression,) * len(wanted.sizes))
    return coerce(frame, evaluate_for(frame, expression, written), wanted, expression)


def _as_text(given: float | Sequence[float]) -> str:
    if isinstance(given, int):
        return str(given).lower()
    numbers = given if hasattr(given, "__len__") else [given]
    return ", ".join(repr(float(number)) for number in numbers)  # type: ignore[union-attr]
