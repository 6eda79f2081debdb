"""Finds the declaration that a callee names."""

from itertools import chain

from nm_core import CompileError, ir
from nm_core.gates import SPELLINGS
from nm_passes.monomorphize.calls.inference import const_argument, const_arguments_of
from nm_passes.monomorphize.expressions.evaluator import evaluate
from nm_passes.monomorphize.primitives.builtins import BUILTINS
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.symbols import Facade, Symbol
from nm_passes.monomorphize.state.values import Qubits
from nm_passes.parse.nm import syntax

Callee = syntax.Name | syntax.Reference

# What other frameworks call our gates.
_ALIASES = {"cx": "CNOT", "ccx": "CCNOT", "toffoli": "CCNOT", "fredkin": "CSWAP", "u3": "U"}
_CONTROLLED = {"mcx": "X", "c3x": "X", "c4x": "X", "ccz": "Z", "crx": "Rx", "cu": "U"}


def name_of(callee: Callee) -> str:
    return callee.text if isinstance(callee, syntax.Name) else callee.name.text


def find_callee(frame: Frame, callee: Callee) -> Symbol | Facade | None:
    name, span = name_of(callee), frame.span(callee)
    if isinstance(callee, syntax.Name) or callee.package is None:
        return frame.namespace.find(name, span)
    package = frame.namespace.imports[str(callee.package)]
    if name in package.symbols and not package.export(name):
        raise package.privacy_error(name, span)
    return package.export(name)


def unknown_callee(frame: Frame, callee: Callee) -> CompileError:
    name = name_of(callee)
    if gate := _CONTROLLED.get(name.lower()):
        return frame.error("name.controlled-gate", callee, name=name, gate=gate)
    known = chain(SPELLINGS, BUILTINS, frame.namespace.visible())
    close = frame.build.suggestion(_ALIASES.get(name.lower(), name), filter(name.__ne__, known))
    return frame.error("name.unknown-routine", callee, name=name, suggestion=close)


def specialise(frame: Frame, node: syntax.Call, facade: Facade) -> Symbol:
    """The concrete export for a facade's const argument, or for the width of its register."""
    written = const_arguments_of(node.callee)
    if written is not None and len(written) == 1:
        width = const_argument(frame, written[0])
    elif written is not None:
        details = {"name": facade.name, "wanted": 1, "found": len(written)}
        raise frame.error("oracle.const-count", node.callee, **details)
    elif node.arguments and isinstance(view := evaluate(frame, node.arguments[0]), Qubits):
        width = view.size
    else:
        raise frame.error(
            "oracle.not-inferable", node.callee, name=facade.name, unknown="N", all="N"
        )
    package = facade.namespace.title
    if width not in facade.exports:
        widths = ", ".join(map(str, facade.exports))
        details = {"name": facade.name, "width": width, "package": package, "widths": widths}
        raise frame.error("oracle.no-specialization", node.callee, **details)
    export = facade.exports[width]
    frame.build.selections[ir.Selection(package, facade.name, (width,), export)] = None
    return facade.namespace.symbols[export]
