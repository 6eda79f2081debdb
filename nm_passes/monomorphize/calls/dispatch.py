"""A call, from its name to the operation that it adds."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from nm_core import CompileError, ir
from nm_core.diagnostics import diagnostic, phrase
from nm_core.features import GENERIC_ORACLES
from nm_passes.monomorphize.calls.inference import Width, const_arguments
from nm_passes.monomorphize.calls.instances import definition_of, instantiate, signature
from nm_passes.monomorphize.calls.lookup import find_callee, name_of, specialise, unknown_callee
from nm_passes.monomorphize.calls.oracle_arguments import (
    OracleArgument,
    bind_oracle,
    is_oracle,
    known_widths,
    match_labels,
)
from nm_passes.monomorphize.calls.promises import obligations
from nm_passes.monomorphize.expressions.evaluator import evaluate
from nm_passes.monomorphize.expressions.types import coerce, evaluate_for, qubits
from nm_passes.monomorphize.primitives.builtins import BUILTINS
from nm_passes.monomorphize.primitives.gates import SHAPES, apply_gate
from nm_passes.monomorphize.primitives.ownership import Operand, check_disjoint
from nm_passes.monomorphize.state.frame import STEPS_FOR_A_REGISTER, Abandoned, Frame
from nm_passes.monomorphize.state.symbols import Facade, Symbol
from nm_passes.monomorphize.state.values import (
    Classical,
    Instance,
    Oracle,
    Qubits,
    Special,
    Type,
    Value,
    type_of,
)
from nm_passes.parse.nm import syntax


def call(frame: Frame, node: syntax.Call) -> Value:
    callee = node.callee
    if type(callee) is syntax.Name:
        local = frame.names.get(callee.text)
        if type(local) is Oracle:
            return _call_oracle_parameter(frame, node, local)
        if callee.text in SHAPES and callee.text not in frame.namespace.hidden_gates:
            apply_gate(frame, node, callee.text)
            return Special.NOTHING
    target = find_callee(frame, callee)
    if isinstance(target, Facade):
        _require_generics(frame, node)
        symbol = specialise(frame, node, target)
        return _call_definition(frame, replace(node, callee=_bare(callee)), symbol)
    if target and isinstance(target.node, syntax.Definition):
        return _call_definition(frame, node, target)
    if target and isinstance(target.node, syntax.Derive):
        return _call_adapter(frame, node, target)
    if isinstance(callee, syntax.Name) and callee.text in BUILTINS:
        return BUILTINS[callee.text](frame, node)
    frame.build.report(*unknown_callee(frame, callee).diagnostics)
    for argument in node.arguments:
        evaluate_for(frame, argument, None)
    raise Abandoned


def _bare(callee: syntax.Name | syntax.Reference) -> syntax.Name:
    return syntax.Name(callee.start, callee.end, name_of(callee))


def _require_generics(frame: Frame, node: syntax.Call) -> None:
    if not (frame.build.options.has(GENERIC_ORACLES) or frame.namespace.is_standard):
        construct = f"`{name_of(node.callee)}`"
        raise CompileError(GENERIC_ORACLES.refusal(construct, frame.span(node.callee)))


def _call_oracle_parameter(frame: Frame, node: syntax.Call, oracle: Oracle) -> Value:
    name, sizes = name_of(node.callee), oracle.type.sizes
    views = [qubits(frame, argument) for argument in node.arguments]
    if tuple(view.size for view in views) != sizes or node.labelled:
        found = ", ".join(str(type_of(view)) for view in views)
        raise frame.error("oracle.operands", node, name=name, wanted=oracle.type, found=found)
    operands: list[Operand] = list(zip(views, node.arguments, strict=True))
    check_disjoint(frame, operands)
    return _emit(frame, node, oracle.instance, [*views, *oracle.resources], ())


def _call_adapter(frame: Frame, node: syntax.Call, symbol: Symbol) -> Value:
    if symbol in frame.build.broken:
        raise Abandoned
    resources = {argument.label.text: argument for argument in node.labelled}
    if len(node.arguments) != 1 or len(node.labelled) != len(resources.keys() & {"using", "clean"}):
        raise frame.error("adapter.using-needed", node, name=symbol.name)
    wanted = Type("PhaseOracle", (qubits(frame, node.arguments[0]).size,))
    argument = OracleArgument(syntax.TypeName(0, 0, wanted.name), node.callee, symbol, resources)
    oracle, _ = bind_oracle(frame, argument, wanted)
    return _call_oracle_parameter(frame, replace(node, labelled=()), oracle)


def _call_definition(frame: Frame, node: syntax.Call, symbol: Symbol) -> Value:
    build, definition, at = frame.build, definition_of(symbol), frame.span(node)
    if symbol in build.broken:
        raise Abandoned
    if definition.generics:
        _require_generics(frame, node)
    positional = [parameter for parameter in definition.parameters if not is_oracle(parameter)]
    given = _positional_values(frame, node, symbol, positional)
    has_oracles = node.labelled or len(positional) < len(definition.parameters)
    labelled = match_labels(frame, node, symbol) if has_oracles else {}
    widths = _widths(frame, positional, given, labelled.values()) if definition.generics else []
    generics = const_arguments(frame, node.callee, symbol, widths)
    names = [parameter.name.text for parameter in definition.parameters]
    types = dict(zip(names, signature(build, symbol, generics, at), strict=True))

    oracles: dict[str, Oracle] = {}
    resources: list[Operand] = []
    for name, argument in labelled.items():
        oracles[name], brought = bind_oracle(frame, argument, types[name])
        resources += brought
    values: dict[str, Value] = dict(oracles)
    operands: list[Operand] = []
    for name, (value, written) in given.items():
        value = values[name] = _coerced(frame, value, types[name], written, symbol, generics)
        if type(value) is Qubits:
            operands.append((value, written))
    check_disjoint(frame, operands + resources, first_resource=len(operands))

    arguments, bits = _with_own_bits([values[name] for name in names])
    instance = instantiate(build, symbol, generics, arguments, at, len(bits))
    if oracles:
        build.obligations |= dict.fromkeys(obligations(symbol, instance.routine, oracles, at))
    return _emit(frame, node, instance, _views(arguments), bits)


def _widths(
    frame: Frame,
    positional: list[syntax.Parameter],
    given: dict[str, tuple[Value, syntax.Expression]],
    oracles: Iterable[OracleArgument],
) -> list[Width]:
    widths: list[Width] = []
    for parameter in positional:
        actual = type_of(given[parameter.name.text][0]).sizes
        widths += zip(parameter.type.sizes, actual, strict=False)
    for argument in oracles:
        widths += known_widths(frame, argument)
    return widths


def _positional_values(
    frame: Frame, node: syntax.Call, symbol: Symbol, parameters: list[syntax.Parameter]
) -> dict[str, tuple[Value, syntax.Expression]]:
    if len(node.arguments) != len(parameters):
        for argument in node.arguments:
            if isinstance(argument, syntax.Name | syntax.Reference):
                evaluate(frame, argument)
        key = "oracle.arity" if symbol.kind in syntax.ORACLE_KINDS else "type.arity"
        counts = {"wanted": len(parameters), "found": len(node.arguments)}
        wrong = diagnostic(key, frame.span(node), name=symbol.name, **counts)
        raise CompileError(wrong.inside(symbol.origin()))
    return {
        parameter.name.text: (evaluate_for(frame, argument, parameter.type), argument)
        for parameter, argument in zip(parameters, node.arguments, strict=True)
    }


def _coerced(
    frame: Frame,
    value: Value,
    wanted: Type,
    node: syntax.Node,
    symbol: Symbol,
    generics: tuple[int, ...],
) -> Value:
    try:
        is_misfit = type(value) is Qubits and value.size not in wanted.sizes
        if is_misfit and ((is_oracle_call := symbol.kind in syntax.ORACLE_KINDS) or generics):
            key = "oracle.register-width" if is_oracle_call else "oracle.const-width"
            name = symbol.origin(generics).label
            raise frame.error(key, node, name=name, wanted=wanted, found=type_of(value))
        return coerce(frame, value, wanted, node)
    except CompileError as refusal:
        raise CompileError(refusal.diagnostics[0].inside(symbol.origin(generics))) from None


def _views(arguments: list[Value]) -> list[Qubits]:
    views: list[Qubits] = []
    for argument in arguments:
        if type(argument) is Qubits:
            views.append(argument)
        elif type(argument) is Oracle:
            views += argument.resources
    return views


def _with_own_bits(arguments: list[Value]) -> tuple[list[Value], tuple[int, ...]]:
    """Arguments over the callee's first bits, and the caller's bits that those stand for."""
    own: dict[int, int] = {}
    renamed: list[Value] = []
    for argument in arguments:
        if isinstance(argument, Classical):
            for bit in ir.bits_read(argument.expr):
                own.setdefault(bit, len(own))
            argument = replace(argument, expr=ir.rename_bits(argument.expr, own))
        renamed.append(argument)
    return renamed, tuple(own)


def _emit(
    frame: Frame,
    node: syntax.Call,
    instance: Instance,
    views: Sequence[Qubits],
    bits: tuple[int, ...],
) -> Value:
    routine = instance.routine
    own = routine.registers[len(views) :]
    frame.spend(1 + routine.width + routine.bit_count + STEPS_FOR_A_REGISTER * len(own), node)
    # A callee that was built earlier never stood on the stack above this call.
    frame.call_depth = max(frame.call_depth, instance.call_depth + 1)
    if frame.call_depth > (limit := frame.build.profile.depth):
        raise frame.over_limit("limit.call-depth", node, limit=limit)
    if instance.effect:
        frame.effect(phrase("oracle.calling", name=name_of(node.callee)), node, instance.effect)
    if instance.capped and frame.is_oracle:
        cut = diagnostic(
            "comptime.capped-in-oracle", frame.span(node), cap=frame.build.profile.loop_cap
        )
        raise CompileError(cut.also(phrase("type.because-of-this"), instance.capped))
    frame.capped = frame.capped or instance.capped
    wires: list[int] = []
    for view in views:
        wires += view.wires
    for register in own:
        wires += frame.allocate(register.name, register.size).wires
    if routine.bit_count > instance.parameter_bits:
        bits += tuple(frame.fresh_bits(routine.bit_count - instance.parameter_bits))
    if wires or routine.body:
        frame.ops.append(ir.Call(routine, tuple(wires), bits, frame.span(node)))
    result = instance.result
    if result is Special.POISON:
        raise Abandoned
    if isinstance(result, Classical):
        frame.spend(result.nodes, node)
        return replace(result, expr=ir.rename_bits(result.expr, bits))
    return result
