"""Which promises a call of an algorithm needs of its oracles."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from nm_core import CompileError, Promise, Span, ir
from nm_core.diagnostics import error
from nm_core.features import GENERIC_SIMON
from nm_passes.monomorphize.calls.instances import definition_of
from nm_passes.monomorphize.calls.oracle_arguments import is_oracle
from nm_passes.monomorphize.state.frame import Build
from nm_passes.monomorphize.state.symbols import Symbol
from nm_passes.monomorphize.state.values import Oracle, Type

IMPLIED_PROMISES = {
    "bernstein_vazirani": "affine",
    "deutsch_jozsa": "constant_or_balanced",
    "simon": "hidden_mask",
    "grover": "grover_rounds",
}
"""The textbook algorithms have their promises by name, if their oracle has the textbook's type."""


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
    node = definition_of(symbol)
    promise = IMPLIED_PROMISES.get(symbol.name) if node.kind == "algorithm" else None
    match promise, oracle.name, oracle.sizes:
        case "affine" | "constant_or_balanced", "XorOracle", (_, 1):
            return promise
        case "hidden_mask", "XorOracle", (inputs, outputs) if inputs == outputs:
            return promise
        case "grover_rounds", "PhaseOracle", _ if any(name.text == "R" for name in node.generics):
            return promise
    return None
