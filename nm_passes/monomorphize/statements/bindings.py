"""`let`, `const` and `param`."""

from nm_core.diagnostics import diagnostic, phrase
from nm_passes.monomorphize.expressions.evaluator import not_constant, structural
from nm_passes.monomorphize.expressions.positions import is_structural_constant
from nm_passes.monomorphize.expressions.types import coerce, evaluate_for, resolve_type, size
from nm_passes.monomorphize.state.frame import STEPS_FOR_A_REGISTER, Frame
from nm_passes.monomorphize.state.values import Classical, Qubits, Special, Value, type_of
from nm_passes.parse.nm import syntax


def bind_local(frame: Frame, node: syntax.Binding) -> None:
    check_not_shadowing(frame, node.name)
    value: Value = Special.POISON
    try:
        value = bound_value(frame, node)
    finally:
        frame.bind(node.name.text, value, structural=_is_integer_constant(node))


def check_not_shadowing(frame: Frame, name: syntax.Name) -> None:
    symbol = None if name.text in frame.names else frame.namespace.symbols.get(name.text)
    if name.text in frame.structural or is_structural_constant(symbol):
        shadowing = diagnostic("comptime.shadowing", frame.span(name), name=name.text)
        frame.build.report(shadowing.inside(symbol.origin() if symbol else None))


def check_lost_updates(frame: Frame, block: syntax.Block, is_loop: bool) -> None:
    """Warns of a `let` that reads as an assignment to a name from outside a loop or a branch."""
    if id(block) in frame.build.blocks_seen:
        return
    frame.build.blocks_seen.add(id(block))
    hiding: dict[str, syntax.Binding] = {}
    lost: dict[str, syntax.Binding] = {}
    for node in block.statements:
        for name in _names_read(node) if hiding else ():
            hiding.pop(name, None)
        if type(node) is syntax.Binding:
            name = node.name.text
            if (
                isinstance(frame.names.get(name), Classical | int | float)
                and name not in frame.structural
            ):
                hiding[name] = node
                if is_loop and name in _names_read(node):
                    lost.setdefault(name, node)
    for name, node in (hiding | lost).items():
        if not name.startswith("_"):
            frame.build.report(diagnostic("name.lost-update", frame.span(node.name), name=name))


def _names_read(node: syntax.Statement) -> set[str]:
    parts = syntax.descendants(node.value if isinstance(node, syntax.Binding) else node)
    return {part.text for part in parts if type(part) is syntax.Name}


def bound_value(frame: Frame, node: syntax.Binding) -> Value:
    if _is_integer_constant(node):
        return structural(frame, node.value, "const", node.name.text)
    if isinstance(node.value, syntax.Allocation):
        value: Value = _allocate(frame, node, node.value)
    else:
        value = evaluate_for(frame, node.value, node.type)
    if value is Special.NOTHING:
        raise frame.error("type.no-value", node.value)
    if type_of(value).name == "MinusAncilla" and not isinstance(node.value, syntax.Call):
        raise frame.error("adapter.carrier-misused", node.value)
    if node.kind != "let" and isinstance(value, Qubits | Classical):
        raise not_constant(frame, node.value, value)
    return annotated(frame, node, value)


def annotated(frame: Frame, node: syntax.Binding, value: Value) -> Value:
    return coerce(frame, value, resolve_type(frame, node.type), node.value) if node.type else value


def _is_integer_constant(node: syntax.Binding) -> bool:
    return node.kind == "const" and node.type is not None and node.type.name == "Int"


def _allocate(frame: Frame, node: syntax.Binding, allocation: syntax.Allocation) -> Qubits:
    frame.effect(phrase("oracle.allocation"), allocation)
    width = size(frame, allocation.size, "qreg", frame.build.profile.register_width)
    frame.spend(STEPS_FOR_A_REGISTER + width, allocation)
    is_clean = node.type is not None and node.type.name == "CleanAncilla"
    return frame.allocate(node.name.text, width, "CleanAncilla" if is_clean else "QReg")
