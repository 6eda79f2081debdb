"""Binds the `oracle:`, `clean:` and `using:` arguments of a call."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from nm_core import CompileError
from nm_core.diagnostics import diagnostic, phrase
from nm_passes.monomorphize.calls.adapters import adapter_oracle
from nm_passes.monomorphize.calls.inference import Width, const_arguments, const_arguments_of
from nm_passes.monomorphize.calls.instances import definition_of, oracle_instance
from nm_passes.monomorphize.calls.lookup import Callee, find_callee, name_of
from nm_passes.monomorphize.expressions.evaluator import evaluate
from nm_passes.monomorphize.expressions.types import as_kind
from nm_passes.monomorphize.primitives.ownership import Operand, qubit_name
from nm_passes.monomorphize.state.frame import Abandoned, Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import ORACLE_TYPES, Oracle, Qubits, Type, type_of
from nm_passes.parse.nm import syntax

_ORACLE_TYPE_NAMES = frozenset(ORACLE_TYPES.values())
_RESOURCE_LABELS = ("clean", "using")


class OracleArgument(Struct):
    """What a call gives for one oracle parameter."""

    written: syntax.TypeName
    reference: Callee
    target: Symbol | Oracle
    """A declared oracle, or the caller's own oracle parameter, which brings its scratch along."""
    resources: dict[str, syntax.Labelled] = {}
    algorithm: str = ""

    @property
    def name(self) -> str:
        return name_of(self.reference)


def match_labels(frame: Frame, node: syntax.Call, symbol: Symbol) -> dict[str, OracleArgument]:
    """By parameter name. A resource belongs to the oracle before it, or else to the first."""
    parameters = {p.name.text: p for p in definition_of(symbol).parameters if is_oracle(p)}
    matched: dict[str, OracleArgument] = {}
    resources: list[tuple[str, syntax.Labelled]] = []
    latest = next(iter(parameters), "")
    for argument in node.labelled:
        label = argument.label.text
        if label in _RESOURCE_LABELS and label not in parameters:
            resources.append((latest, argument))
            continue
        latest = next(iter(parameters)) if label == "oracle" and len(parameters) == 1 else label
        if latest not in parameters or latest in matched:
            known = ", ".join(f"`{name}:`" for name in parameters) or "-"
            raise frame.error(
                "oracle.label", argument.label, name=symbol.name, label=label, known=known
            )
        matched[latest] = _oracle_argument(frame, parameters[latest], argument.value)
        matched[latest].algorithm = symbol.name
    for name in (name for name in parameters if name not in matched):
        label = "oracle" if len(parameters) == 1 else name
        missing = diagnostic("oracle.missing", frame.span(node), name=symbol.name, label=label)
        raise CompileError(missing.inside(symbol.origin()))
    for owner, argument in resources:
        label = argument.label.text
        if (
            owner not in matched
            or matched[owner].resources.setdefault(label, argument) is not argument
        ):
            raise frame.error(f"adapter.{label}-extra", argument, name=symbol.name)
    return matched


def is_oracle(parameter: syntax.Parameter) -> bool:
    return parameter.type.name in _ORACLE_TYPE_NAMES


def _oracle_argument(
    frame: Frame, parameter: syntax.Parameter, node: syntax.Expression
) -> OracleArgument:
    if not isinstance(node, Callee):
        raise frame.error("oracle.unknown", node, name=frame.span(node).text, suggestion="")
    local = frame.names.get(node.text) if isinstance(node, syntax.Name) else None
    target = local if isinstance(local, Oracle) else find_callee(frame, node)
    if isinstance(target, Oracle):
        kind = target.type.name
    elif isinstance(target, Symbol) and target.kind in ORACLE_TYPES:
        if target in frame.build.broken:
            raise Abandoned
        kind = ORACLE_TYPES[target.kind]
    else:
        oracles = (name for name, s in frame.namespace.symbols.items() if s.kind in ORACLE_TYPES)
        close = frame.build.suggestion(name_of(node), oracles)
        raise frame.error("oracle.unknown", node, name=name_of(node), suggestion=close)
    argument = OracleArgument(parameter.type, node, target)
    if kind != parameter.type.name:
        raise _mismatch(frame, argument, parameter.type.name, kind)
    return argument


def known_widths(frame: Frame, argument: OracleArgument) -> Iterator[Width]:
    """The widths that an oracle fixes by itself, for inferring its algorithm's const arguments."""
    target, reference = argument.target, argument.reference
    if isinstance(target, Oracle):
        found = target.type
    elif target.kind != "derive" and (
        const_arguments_of(reference) or not definition_of(target).generics
    ):
        generics = const_arguments(frame, reference, target, ())
        _, found = oracle_instance(frame.build, target, generics, frame.span(reference))
    else:
        return
    yield from zip(argument.written.sizes, found.sizes, strict=False)


def bind_oracle(
    frame: Frame, argument: OracleArgument, wanted: Type
) -> tuple[Oracle, list[Operand]]:
    """The oracle as the callee will see it, and the qubits that come with it."""
    target, given = argument.target, argument.resources
    if isinstance(target, Oracle):
        for label, extra in given.items():
            raise frame.error(f"adapter.{label}-extra", extra, name=argument.name)
        if target.type != wanted:
            raise _mismatch(frame, argument, wanted, target.type)
        return target, [(view, argument.reference) for view in target.resources]
    scratch = _scratch(frame, given["clean"].value) if "clean" in given else None
    oracle = _declared(frame, argument.reference, target, wanted, scratch.size if scratch else None)
    if oracle.type != wanted:
        raise _mismatch(frame, argument, wanted, oracle.type)
    operands: list[Operand] = []
    if oracle.composite:
        operands.append(_carrier(frame, argument))
    elif "using" in given:
        raise frame.error("adapter.using-extra", given["using"], name=argument.name)
    data = sum(wanted.sizes) + len(operands)
    _check_scratch(frame, argument, scratch, oracle.instance.parameter_wires - data)
    if scratch:
        operands.append((scratch, given["clean"].value))
    return replace(oracle, resources=tuple(view for view, _ in operands)), operands


def _declared(
    frame: Frame, reference: Callee, symbol: Symbol, wanted: Type, scratch: int | None
) -> Oracle:
    if symbol.kind == "derive":
        if frame.build.under_oracle:
            raise frame.error("adapter.nested", reference, name=symbol.name)
        return adapter_oracle(frame, reference, symbol, wanted.sizes[0], scratch)
    written = [parameter.type.sizes[0] for parameter in definition_of(symbol).parameters]
    widths = list(zip(written, [*wanted.sizes, *filter(None, [scratch])], strict=False))
    generics = const_arguments(frame, reference, symbol, widths)
    return Oracle(*oracle_instance(frame.build, symbol, generics, frame.span(reference)))


def _carrier(frame: Frame, argument: OracleArgument) -> Operand:
    using = argument.resources.get("using")
    view = evaluate(frame, using.value) if using else None
    if using is None or not isinstance(view, Qubits) or view.kind != "MinusAncilla":
        raise frame.error("adapter.using-needed", using or argument.reference, name=argument.name)
    return as_kind(frame, view, "MinusAncilla", using.value), using.value


def _scratch(frame: Frame, node: syntax.Expression) -> Qubits:
    value = evaluate(frame, node)
    if not isinstance(value, Qubits):
        raise frame.error("type.mismatch", node, wanted="CleanAncilla", found=type_of(value))
    for wire in filter(frame.carriers.holds, value.wires):
        frame.build.report(
            diagnostic("adapter.clean-aliased", frame.span(node), qubit=qubit_name(frame, wire))
        )
    if value.kind == "QReg":
        # The call goes on, to say too if these qubits are needless or are its data.
        frame.build.report(diagnostic("oracle.not-clean", frame.span(node)))
        value = replace(value, kind="CleanAncilla")
    return as_kind(frame, value, "CleanAncilla", node)


def _check_scratch(
    frame: Frame, argument: OracleArgument, scratch: Qubits | None, needed: int
) -> None:
    given = scratch.size if scratch else 0
    if given != needed:
        problem = "missing" if not given else "extra" if not needed else "width"
        span = frame.span(argument.resources.get("clean") or argument.reference)
        found = diagnostic(
            f"adapter.clean-{problem}", span, name=argument.name, wanted=needed, found=given
        )
        assert isinstance(argument.target, Symbol)
        raise CompileError(found.inside(argument.target.origin()).with_data(scratch=needed))


def _mismatch(
    frame: Frame, argument: OracleArgument, wanted: object, found: object
) -> CompileError:
    span = frame.span(argument.reference)
    mismatch = diagnostic("oracle.mismatch", span, name=argument.name, wanted=wanted, found=found)
    if isinstance(argument.target, Symbol):
        mismatch = mismatch.also(
            phrase("common.declared-here", name=argument.name), argument.target.span
        )
    match argument.algorithm, wanted, found:
        case "simon", Type(sizes=(size, outputs)), Type(sizes=(n, m)) if size == outputs and n != m:
            named = {"algorithm": argument.algorithm, "oracle": argument.name}
            square = diagnostic("simon.not-square", span, size=size, found=found, **named)
            return CompileError(mismatch, square)
    return CompileError(mismatch)
