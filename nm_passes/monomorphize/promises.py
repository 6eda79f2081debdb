"""Which promises a call of an algorithm needs of its oracles."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from nm_core import CompileError, Promise, Span, ir
from nm_core.diagnostics import error
from nm_core.features import GENERIC_SIMON
from nm_passes.monomorphize.frame import Build
from nm_passes.monomorphize.instances import definition_of
from nm_passes.monomorphize.oracle_arguments import is_oracle
from nm_passes.monomorphize.symbols import Symbol
from nm_passes.monomorphize.values import Oracle, Type


def check_requirements(build: Build, symbol: Symbol) -> None:
    node = definition_of(symbol)
    oracles = {parameter.name.text for parameter in node.parameters if is_oracle(parameter)}
    for requirement in node.requires:
        promise, oracle = (
            Span(symbol.source, n.start, n.end) for n in (requirement.promise, requirement.oracle)
        )
        if requirement.oracle.text not in oracles:
            raise error("oracle.unknown", oracle, name=requirement.oracle.text, suggestion="")
        if requirement.promise.text == "hidden_mask" and not build.options.has(GENERIC_SIMON):
            raise CompileError(GENERIC_SIMON.refusal("`hidden_mask`", promise))
        try:
            build.context.registry.find(Promise, requirement.promise.text)
        except CompileError as refusal:
            raise CompileError(*(replace(d, span=promise) for d in refusal.diagnostics)) from None


def obligations(
    symbol: Symbol, algorithm: ir.Routine, oracles: Mapping[str, Oracle], at: Span
) -> Iterator[ir.Obligation]:
    needed = {
        (requirement.promise.text, requirement.oracle.text): Span(
            symbol.source, requirement.start, requirement.end
        )
        for requirement in definition_of(symbol).requires
    }
    for name, oracle in oracles.items():
        if len(oracles) == 1 and (implied := _implied(symbol, oracle.type)):
            needed.setdefault((implied, name), symbol.span)
    for (promise, name), declared_at in needed.items():
        yield ir.Obligation(promise, oracles[name].proved.name, algorithm.name, at, declared_at)


def _implied(symbol: Symbol, oracle: Type) -> str | None:
    """The textbook algorithms have their promises by name, with no `requires`."""
    node = definition_of(symbol)
    match node.kind == "algorithm" and symbol.name, oracle.name, oracle.sizes:
        case "bernstein_vazirani", "XorOracle", (_, 1):
            return "affine"
        case "deutsch_jozsa", "XorOracle", (_, 1):
            return "constant_or_balanced"
        case "simon", "XorOracle", (inputs, outputs) if inputs == outputs:
            return "hidden_mask"
        case "grover", "PhaseOracle", _ if any(generic.text == "R" for generic in node.generics):
            return "grover_rounds"
    return None
