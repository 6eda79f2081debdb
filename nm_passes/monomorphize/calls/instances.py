"""Builds one routine for each distinct use of a definition."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from nm_core import CompileError, Span, ir
from nm_core.diagnostics import diagnostic, phrase
from nm_passes.monomorphize.expressions.implements import specification
from nm_passes.monomorphize.expressions.types import resolve_type
from nm_passes.monomorphize.state.frame import (
    STEPS_FOR_A_ROUTINE,
    Abandoned,
    Build,
    Frame,
    OverLimit,
)
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import (
    ORACLE_TYPES,
    Classical,
    Instance,
    Oracle,
    Qubits,
    Special,
    Type,
    Value,
)
from nm_passes.monomorphize.statements.bindings import check_not_shadowing
from nm_passes.monomorphize.statements.blocks import build_block
from nm_passes.monomorphize.statements.flow import Exit
from nm_passes.monomorphize.statements.forecast import check_call_tree
from nm_passes.parse.nm import syntax

_RESOURCE_NAMES = {"CleanAncilla": "scratch", "MinusAncilla": "minus"}
_ORACLE_PARAMETERS = {"xor_oracle": ("QReg", "QReg"), "phase_oracle": ("QReg",)}


def definition_of(symbol: Symbol) -> syntax.Definition:
    assert isinstance(symbol.node, syntax.Definition)
    return symbol.node


def frame_for(build: Build, symbol: Symbol, generics: tuple[int, ...], at: Span | None) -> Frame:
    return Frame(build, symbol.namespace, symbol.source, symbol, symbol.origin(generics, at))


def check_declaration(build: Build, symbol: Symbol) -> None:
    """Refuses parameters that no instantiation could make right."""
    node = definition_of(symbol)
    seen: set[str] = set()
    for name in (*node.generics, *(parameter.name for parameter in node.parameters)):
        if name.text in seen:
            span = Span(symbol.source, name.start, name.end)
            raise CompileError(diagnostic("name.duplicate", span, name=name.text))
        seen.add(name.text)
    scope = Frame(build, symbol.namespace, symbol.source)
    for parameter in node.parameters:
        check_not_shadowing(scope, parameter.name)
    written = tuple(parameter.type.name for parameter in node.parameters)
    data = _ORACLE_PARAMETERS.get(node.kind)
    if data and written not in (data, (*data, "CleanAncilla")):
        key = "type.xor-signature" if node.kind == "xor_oracle" else "type.phase-signature"
        raise CompileError(diagnostic(key, symbol.span, name=symbol.name))


def signature(
    build: Build, symbol: Symbol, generics: tuple[int, ...], at: Span | None
) -> tuple[Type, ...]:
    """The concrete type of each parameter."""
    key = symbol, generics
    if key not in build.signatures:
        frame = frame_for(build, symbol, generics, at)
        try:
            parameters = definition_of(symbol).parameters
            build.signatures[key] = tuple([resolve_type(frame, p.type) for p in parameters])
        except CompileError as refusal:
            origin = frame.origin if generics else None
            raise CompileError(*(found.inside(origin) for found in refusal.diagnostics)) from None
    return build.signatures[key]


def oracle_instance(
    build: Build, symbol: Symbol, generics: tuple[int, ...], at: Span | None
) -> tuple[Instance, Type]:
    types = signature(build, symbol, generics, at)
    arguments = [Qubits(0, wanted.sizes[0], wanted.name) for wanted in types]
    sizes = tuple(view.size for view in arguments if view.kind == "QReg")
    instance = instantiate(build, symbol, generics, arguments, at)
    return instance, Type(ORACLE_TYPES[symbol.kind], sizes)


def instantiate(
    build: Build,
    symbol: Symbol,
    generics: tuple[int, ...],
    arguments: Sequence[Value],
    at: Span | None,
    argument_bits: int = 0,
) -> Instance:
    """The routine for some arguments. Of their qubits only the number and the kind matter."""
    _check_no_recursion(build, symbol, at)
    key = symbol, generics, tuple(map(_shape, arguments))
    if known := build.instances.get(key):
        return known
    failure_key = key, build.under_oracle
    if known := build.instances.get(failure_key):
        return known
    frame = frame_for(build, symbol, generics, at)
    _check_limits(frame, bool(generics) or any(isinstance(a, Oracle) for a in arguments), at)
    frame.fresh_bits(argument_bits)
    for parameter, argument in zip(definition_of(symbol).parameters, arguments, strict=True):
        frame.bind(parameter.name.text, _own(frame, parameter.name.text, argument))
    errors = build.errors
    instance = build_routine(frame, lambda: build_block(frame, definition_of(symbol).body))
    # What is wrong in a circuit has another code when an oracle calls it, so it is looked at again.
    build.instances[key if build.errors == errors else failure_key] = instance
    return instance


def build_routine(frame: Frame, build_body: Callable[[], Exit | None]) -> Instance:
    build, symbol = frame.build, frame.symbol
    assert symbol is not None
    assert frame.origin is not None
    node = definition_of(symbol)
    wires, bits = frame.width, frame.bit_count
    contract = None
    result: Value = Special.POISON
    build.stack.append(frame)
    try:
        frame.result_type = resolve_type(frame, node.result) if node.result else None
        returned = build_body()
        if not (returned and returned.is_certain):
            build.report(*frame.carriers.left_live())
        result = _result(frame, node, returned)
        contract = _contract(frame, node) if frame.is_oracle else None
    except CompileError as refusal:
        build.report(*refusal.diagnostics)
    except Abandoned:
        build.errors += 1
    name, registers = build.unique_name(frame.origin.label), tuple(frame.registers)
    routine = ir.Routine(
        name, frame.width, tuple(frame.ops), registers, frame.bit_count, contract, frame.origin
    )
    frame.check_size(routine.budget, node.name)
    build.stack.pop()
    build.instantiated.add(symbol)
    if contract:
        build.roots.append(routine)
    return Instance(
        routine, wires, bits, result, frame.first_effect, frame.capped, frame.call_depth
    )


def _result(frame: Frame, node: syntax.Definition, returned: Exit | None) -> Value:
    if returned and (returned.is_certain or isinstance(returned.value, Special)):
        return returned.value
    if returned or frame.result_type:
        raise frame.error("type.missing-return", node.name, name=node.name.text)
    return Special.NOTHING


def _contract(frame: Frame, node: syntax.Definition) -> ir.Contract:
    inputs, *others = (tuple(register.indices) for register in frame.registers)
    is_xor = node.kind == "xor_oracle"
    outputs = others.pop(0) if is_xor else ()
    clean = others[0] if others else ()
    contract = ir.Contract("xor" if is_xor else "phase", inputs, outputs, clean)
    if node.implements is None:
        return contract
    claim = specification(frame, node.implements, len(inputs))
    return replace(contract, implements=claim, implements_span=frame.span(node.implements))


def _shape(argument: Value) -> object:
    if isinstance(argument, Qubits):
        return None
    if isinstance(argument, Oracle):
        return argument.proved
    return (argument.type, argument.expr) if isinstance(argument, Classical) else argument


def _own(frame: Frame, name: str, argument: Value) -> Value:
    """An argument on the callee's own wires."""
    if isinstance(argument, Qubits):
        return frame.allocate(name, argument.size, argument.kind)
    if isinstance(argument, Oracle):
        views = (
            frame.allocate(_RESOURCE_NAMES[r.kind], r.size, r.kind) for r in argument.resources
        )
        return replace(argument, resources=tuple(views))
    return argument


def _check_no_recursion(build: Build, symbol: Symbol, at: Span | None) -> None:
    for depth, frame in enumerate(build.stack):
        if frame.symbol is symbol:
            names = [caller.origin.name for caller in build.stack[depth:] if caller.origin]
            recursion = diagnostic("oracle.recursion", at, cycle=" -> ".join([*names, symbol.name]))
            declared = phrase("common.declared-here", name=symbol.name)
            raise CompileError(recursion.also(declared, symbol.span))


def _check_limits(frame: Frame, is_generic: bool, at: Span | None) -> None:
    build = frame.build
    assert frame.symbol is not None
    build.generic_instances += is_generic
    if len(build.stack) > build.profile.depth:
        raise OverLimit(diagnostic("limit.call-depth", at, limit=build.profile.depth))
    if build.generic_instances > build.profile.instantiations:
        refusal = diagnostic("oracle.instantiations", at, limit=build.profile.instantiations)
        raise OverLimit(build.traced(refusal))
    frame.spend(STEPS_FOR_A_ROUTINE, frame.symbol.node.name)
    check_call_tree(build)
