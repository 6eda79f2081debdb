"""Which expressions may stand in a structural position: a size, a count or a bound."""

from collections.abc import Sequence

from nm_core import CompileError
from nm_core.diagnostics import diagnostic, phrase
from nm_core.features import COMPTIME_CONST, GENERIC_ORACLES
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import Qubits, type_of
from nm_passes.parse.nm import syntax
from nm_passes.parse.nm.syntax import Constant, Expression, Name

_GENERIC_POSITIONS = ("argument", "pow")


def check_position(frame: Frame, node: Expression, position: str) -> tuple[str, ...] | None:
    """The global constants that an expression names, or `None` if it also names local ones."""
    if type(node) is Constant:
        return ()
    parts = [node] if type(node) is Name else list(syntax.descendants(node))
    names = {part.text: part for part in parts if type(part) is Name}
    is_local = not frame.structural.isdisjoint(names)
    if not _is_permitted(frame, node, position, parts, is_local):
        raise CompileError(
            COMPTIME_CONST.refusal(phrase("comptime.an-expression"), frame.span(node))
        )
    for name in names.values():
        _check_name(frame, name)
    return None if is_local else tuple(names)


def is_structural_constant(symbol: object) -> bool:
    match symbol:
        case Symbol(node=syntax.Binding(kind="const", type=syntax.TypeName(name="Int"))):
            return True
    return False


def _check_name(frame: Frame, name: Name) -> None:
    if name.text in frame.structural:
        return
    if isinstance(view := frame.names.get(name.text), Qubits):
        raise frame.error("comptime.not-integer", name, found=type_of(view))
    if name.text in frame.names:
        raise frame.error("comptime.not-structural", name, name=name.text)
    symbol = frame.namespace.find(name.text, frame.span(name))
    is_value = isinstance(symbol, Symbol) and isinstance(symbol.node, syntax.Binding)
    if isinstance(symbol, Symbol) and is_value and not is_structural_constant(symbol):
        refusal = diagnostic("comptime.not-structural", frame.span(name), name=name.text)
        raise CompileError(refusal.inside(symbol.origin()))


def _is_permitted(
    frame: Frame, node: Expression, position: str, parts: Sequence[syntax.Node], is_local: bool
) -> bool:
    options = frame.build.options
    if options.has(COMPTIME_CONST) or frame.namespace.is_standard:
        return True
    if isinstance(node, syntax.Unary) and isinstance(node.operand, Constant):
        return True
    if position == "const":
        return False
    if isinstance(node, Name):
        return True
    # Const generics and loop variables bring their own, narrower arithmetic.
    in_generic_code = frame.is_oracle or frame.kind == "algorithm" or position in _GENERIC_POSITIONS
    if not (is_local or (in_generic_code and options.has(GENERIC_ORACLES))):
        return False
    chains = [part for part in parts if isinstance(part, syntax.Chain)]
    return not options.profile.to_the_letter or all(map(_scales_by_literals, chains))


def _scales_by_literals(chain: syntax.Chain) -> bool:
    operators = {operator for operator, _ in chain.rest}
    if not operators & {"*", "/", "%"}:
        return True
    named = [op for op, part in (("*", chain.first), *chain.rest) if not isinstance(part, Constant)]
    return "%" not in operators and named in ([], ["*"])
