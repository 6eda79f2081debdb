"""Binds the `oracle:`, `clean:` and `using:` arguments of a call."""

from collections.abc import Iterator

from msgspec import Struct

from nm_core import CompileError
from nm_core.diagnostics import diagnostic, phrase, suggestion
from nm_passes.monomorphize.evaluator import evaluate
from nm_passes.monomorphize.frame import Frame
from nm_passes.monomorphize.inference import Width, const_arguments
from nm_passes.monomorphize.instances import definition_of, oracle_instance
from nm_passes.monomorphize.lookup import Callee, find_callee, name_of
from nm_passes.monomorphize.ownership import Operand
from nm_passes.monomorphize.symbols import Symbol
from nm_passes.monomorphize.types import as_kind
from nm_passes.monomorphize.values import ORACLE_TYPES, Oracle, Qubits, Type, type_of
from nm_passes.parse.nm import syntax

_RESOURCE_LABELS = ("clean", "using")


class OracleArgument(Struct):
    """What a call gives for one oracle parameter."""

    parameter: syntax.Parameter
    reference: Callee
    target: Symbol | Oracle
    """A declared oracle, or the caller's own oracle parameter, which brings its scratch along."""
    resources: dict[str, syntax.Labelled] = {}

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
    return parameter.type.name in ORACLE_TYPES.values()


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
        kind = ORACLE_TYPES[target.kind]
    else:
        oracles = [name for name, s in frame.namespace.symbols.items() if s.kind in ORACLE_TYPES]
        name = name_of(node)
        raise frame.error("oracle.unknown", node, name=name, suggestion=suggestion(name, oracles))
    argument = OracleArgument(parameter, node, target)
    if kind != parameter.type.name:
        raise _mismatch(frame, argument, parameter.type.name, kind)
    return argument


def known_widths(frame: Frame, argument: OracleArgument) -> Iterator[Width]:
    """The widths that an oracle fixes by itself, for inferring its algorithm's const arguments."""
    target, reference = argument.target, argument.reference
    is_explicit = isinstance(reference, syntax.Reference) and reference.arguments is not None
    if isinstance(target, Oracle):
        found = target.type
    elif is_explicit or not definition_of(target).generics:
        generics = const_arguments(frame, reference, target, ())
        _, found = oracle_instance(frame.build, target, generics, frame.span(reference))
    else:
        return
    yield from zip(argument.parameter.type.sizes, found.sizes, strict=True)


def bind_oracle(
    frame: Frame, argument: OracleArgument, wanted: Type
) -> tuple[Oracle, list[Operand]]:
    """The oracle as the callee will see it, and the qubits that come with it."""
    target, reference = argument.target, argument.reference
    operands: list[Operand]
    if isinstance(target, Oracle):
        for label, extra in argument.resources.items():
            raise frame.error(f"adapter.{label}-extra", extra, name=argument.name)
        oracle, operands = target, [(view, reference) for view in target.resources]
    else:
        oracle, operands = _bind_declared(frame, argument, target, wanted)
    if oracle.type != wanted:
        raise _mismatch(frame, argument, wanted, oracle.type)
    return oracle, operands


def _bind_declared(
    frame: Frame, argument: OracleArgument, symbol: Symbol, wanted: Type
) -> tuple[Oracle, list[Operand]]:
    if extra := argument.resources.get("using"):
        raise frame.error("adapter.using-extra", extra, name=argument.name)
    clean = argument.resources.get("clean")
    scratch = _resource(frame, clean) if clean else None
    written = [parameter.type.sizes[0] for parameter in definition_of(symbol).parameters]
    actual = [*wanted.sizes, *([scratch.size] if scratch else [])]
    generics = const_arguments(
        frame, argument.reference, symbol, list(zip(written, actual, strict=False))
    )
    instance, found = oracle_instance(frame.build, symbol, generics, frame.span(argument.reference))
    needed = instance.parameter_wires - sum(found.sizes)
    if found == wanted:
        _check_scratch(frame, argument, scratch, needed)
    if scratch is None or clean is None:
        return Oracle(instance, found), []
    return Oracle(instance, found, (scratch,)), [(scratch, clean.value)]


def _resource(frame: Frame, argument: syntax.Labelled) -> Qubits:
    value = evaluate(frame, argument.value)
    if not isinstance(value, Qubits):
        raise frame.error(
            "type.mismatch", argument.value, wanted="CleanAncilla", found=type_of(value)
        )
    return as_kind(frame, value, "CleanAncilla", argument.value)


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
        raise CompileError(found.inside(argument.target.origin()))


def _mismatch(
    frame: Frame, argument: OracleArgument, wanted: object, found: object
) -> CompileError:
    span = frame.span(argument.reference)
    mismatch = diagnostic("oracle.mismatch", span, name=argument.name, wanted=wanted, found=found)
    if isinstance(argument.target, Symbol):
        mismatch = mismatch.also(
            phrase("common.declared-here", name=argument.name), argument.target.span
        )
    return CompileError(mismatch)
