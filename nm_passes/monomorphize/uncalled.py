"""Checks the definitions that nothing calls, as far as can be done without their arguments."""

from nm_core.diagnostics import diagnostic, phrase
from nm_core.gates import SPELLINGS
from nm_passes.monomorphize.calls.instances import definition_of, frame_for, instantiate, signature
from nm_passes.monomorphize.calls.lookup import find_callee, name_of, unknown_callee
from nm_passes.monomorphize.expressions.evaluator import unknown_name
from nm_passes.monomorphize.primitives.builtins import BUILTINS, EFFECTS
from nm_passes.monomorphize.state.frame import Build, Frame
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import Angles, Qubits, Type, Value
from nm_passes.parse.nm import syntax

_HAVE_STAND_INS = ("QReg", "CleanAncilla", "Angle", "Float")
_EFFECTS: dict[type, str] = {
    syntax.Allocation: "allocation",
    syntax.Sample: "sampling",
    syntax.Collect: "sampling",
    syntax.Return: "returning",
}


def is_concrete(symbol: Symbol) -> bool:
    node = definition_of(symbol)
    return not node.generics and all(p.type.name in _HAVE_STAND_INS for p in node.parameters)


def try_out(build: Build, symbol: Symbol) -> None:
    """Builds a concrete definition, with stand-ins for its angles."""
    types = signature(build, symbol, (), None)
    build.on_trial = any(wanted.name == "Angle" for wanted in types)
    instance = instantiate(build, symbol, (), [_stand_in(wanted) for wanted in types], None)
    if not build.on_trial and not instance.routine.contract:
        build.roots.append(instance.routine)
    build.on_trial = False


def _stand_in(wanted: Type) -> Value:
    if wanted.name != "Angle":
        return Qubits(0, wanted.sizes[0], wanted.name)
    return Angles((0.5,) * wanted.sizes[0]) if wanted.sizes else 0.5


def check_names(
    build: Build, symbol: Symbol, code: syntax.Node | None = None, in_scope: tuple[str, ...] = ()
) -> None:
    """Finds unknown names, and what no oracle or circuit may hold, in code that was not built."""
    node, frame = definition_of(symbol), frame_for(build, symbol, (), None)
    parts = list(syntax.descendants(code or node))
    declared = [node.name, *node.generics]
    frame.names |= dict.fromkeys(in_scope, 0)
    for part in parts:
        if isinstance(part, syntax.Binding | syntax.Parameter):
            declared.append(part.name)
        elif isinstance(part, syntax.For):
            declared.append(part.variable)
    frame.names |= {name.text: 0 for name in declared}
    settled = {id(name) for part in parts for name in _names_of_other_things(part)}
    for part in parts:
        _check_effect(frame, part)
        if isinstance(part, syntax.Call):
            name = name_of(part.callee)
            is_known = name in SPELLINGS or name in BUILTINS or name in frame.names
            if not (find_callee(frame, part.callee) or is_known):
                build.report(*unknown_callee(frame, part.callee).diagnostics)
        elif isinstance(part, syntax.Name) and id(part) not in settled:
            is_known = part.text in frame.names or part.text == "PI"
            if not (is_known or find_callee(frame, part)):
                build.report(*unknown_name(frame, part).diagnostics)


def _names_of_other_things(node: syntax.Node) -> list[syntax.Node]:
    match node:
        case syntax.Call(callee=syntax.Reference(name=name)) | syntax.Call(callee=name):
            return [name]
        case syntax.Reference(name=name, package=syntax.ImportPath()):
            return [name]
        case syntax.Labelled(label=name) | syntax.Requirement(promise=name):
            return [name]
    return []


def _check_effect(frame: Frame, node: syntax.Node) -> None:
    what = _EFFECTS.get(type(node))
    if isinstance(node, syntax.Call) and not find_callee(frame, node.callee):
        what = EFFECTS.get(name_of(node.callee))
    if what and frame.unitary:
        key = "oracle.forbidden" if frame.is_oracle else "type.not-unitary"
        refusal = diagnostic(key, frame.span(node), what=phrase(f"oracle.{what}"))
        frame.build.report(refusal.inside(frame.origin))
