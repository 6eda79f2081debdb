"""`derive`: a phase oracle from an XOR oracle and a minus carrier."""

from nm_core import CompileError, Span, ir
from nm_core.diagnostics import diagnostic
from nm_core.profiles import EXHAUSTIVE_WIDTH
from nm_passes.monomorphize.calls.inference import (
    Width,
    const_arguments,
    const_arguments_of,
    forced_values,
)
from nm_passes.monomorphize.calls.instances import definition_of, frame_for, oracle_instance
from nm_passes.monomorphize.calls.lookup import Callee, find_callee, name_of
from nm_passes.monomorphize.expressions.types import resolve_type
from nm_passes.monomorphize.primitives.builtins import minus_preparation
from nm_passes.monomorphize.state.frame import Abandoned, Build, Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import Instance, Oracle, Type
from nm_passes.parse.nm import syntax


def derivation_of(symbol: Symbol) -> syntax.Derive:
    assert isinstance(symbol.node, syntax.Derive)
    return symbol.node


def check_adapter(build: Build, symbol: Symbol) -> None:
    """Checks a declaration. One with a concrete source is built, and so verified, at once."""
    node, scope = derivation_of(symbol), frame_for(build, symbol, (), None)
    source = _source(scope, node)
    if resolve_type(scope, node.carrier) != Type("MinusAncilla", (1,)):
        raise scope.error("adapter.carrier-type", node.carrier)
    if not definition_of(source).generics:
        _, found = oracle_instance(build, source, (), scope.span(node.source))
        _check_one_output(scope, node, found)
        if len(node.generics) <= 1:
            adapter_oracle(scope, node.name, symbol, found.sizes[0], None)


def adapter_oracle(
    frame: Frame, reference: Callee, symbol: Symbol, width: int | None, scratch: int | None
) -> Oracle:
    """An adapter at the widths of its data and scratch, where those are known."""
    build, node, at = frame.build, derivation_of(symbol), frame.span(reference)
    source = _source(frame_for(build, symbol, (), at), node)
    generics = const_arguments(
        frame, reference, symbol, _widths(frame, symbol, source, width, scratch)
    )
    scope = frame_for(build, symbol, generics, None if at == symbol.span else at)
    names_its_width = len(generics) == 1 and const_arguments_of(node.source) is None
    if names_its_width:
        width = generics[0]
    inner = const_arguments(scope, node.source, source, _source_widths(source, width, scratch))
    instance, found = oracle_instance(build, source, inner, at)
    _check_one_output(scope, node, found)
    if names_its_width and found.sizes[0] != width:
        wanted, actual = (Type("PhaseOracle", (size or 0,)) for size in (width, found.sizes[0]))
        mismatch = diagnostic("oracle.mismatch", at, name=symbol.name, wanted=wanted, found=actual)
        raise CompileError(mismatch.inside(symbol.origin()))
    key = symbol, generics, instance
    if key not in build.composites:
        build.composites[key] = _composite(scope, instance, at)
    return Oracle(instance, Type("PhaseOracle", found.sizes[:1]), composite=build.composites[key])


def _source(scope: Frame, node: syntax.Derive) -> Symbol:
    source, name = find_callee(scope, node.source), name_of(node.source)
    if source is None:
        raise scope.error("oracle.unknown", node.source, name=name, suggestion="")
    if not isinstance(source, Symbol) or source.kind != "xor_oracle":
        is_nested = isinstance(source, Symbol) and source.kind == "derive"
        raise scope.error(
            "adapter.nested" if is_nested else "adapter.source", node.source, name=name
        )
    if source in scope.build.broken:
        raise Abandoned
    return source


def _check_one_output(scope: Frame, node: syntax.Derive, found: Type) -> None:
    if found.sizes[1] != 1:
        raise scope.error("adapter.source", node.source, name=name_of(node.source))


def _source_widths(source: Symbol, width: int | None, scratch: int | None) -> list[Width]:
    written = (parameter.type.sizes[0] for parameter in definition_of(source).parameters)
    return [
        (size, actual) for size, actual in zip(written, (width, 1, scratch), strict=False) if actual
    ]


def _widths(
    frame: Frame, symbol: Symbol, source: Symbol, width: int | None, scratch: int | None
) -> list[Width]:
    """What forces the adapter's own const parameters: its source's arguments, or else its width."""
    node = derivation_of(symbol)
    written = const_arguments_of(node.source)
    if written is None:
        return [(node.generics[0], width)] if len(node.generics) == 1 and width else []
    forced = forced_values(frame.build, source, _source_widths(source, width, scratch))
    names = (generic.text for generic in definition_of(source).generics)
    return [
        (part, forced[name]) for part, name in zip(written, names, strict=False) if name in forced
    ]


def _composite(scope: Frame, instance: Instance, at: Span) -> ir.Routine:
    """The source between the making and the release of its carrier: what has to be proved."""
    build, source, origin = scope.build, instance.routine, scope.origin
    assert origin is not None
    if source.contract is None:
        raise Abandoned
    if build.profile.to_the_letter and source.width > EXHAUSTIVE_WIDTH:
        wide = diagnostic(
            "adapter.too-wide", at, name=origin.label, width=source.width, limit=EXHAUSTIVE_WIDTH
        )
        raise CompileError(wide.inside(origin))
    (minus,), span = source.contract.outputs, origin.span
    kickback = ir.Call(source, tuple(range(source.width)), (), span)
    body = (ir.Within(minus_preparation(minus, span), (kickback,), span),)
    contract = ir.Contract("phase", source.contract.inputs, (), (minus, *source.contract.clean))
    name = build.unique_name(origin.label)
    build.roots.append(ir.Routine(name, source.width, body, source.registers, 0, contract, origin))
    return build.roots[-1]
