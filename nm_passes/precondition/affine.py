"""The promise `affine`: no monomial of the oracle's function has degree two or more."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import cast

from nm_core import CompileError, Context
from nm_core.diagnostics import Phrase, phrase
from nm_core.verdicts import CallSite
from nm_passes.logic import FALSE, Assignment, Effort, Function, OutOfSteps, Reasoner, simulate
from nm_passes.precondition.linear import ones_of
from nm_passes.precondition.polynomials import Expansion
from nm_passes.precondition.sites import at_call, proved

Offender = tuple[int, Sequence[int]]
"""An output's place, and the places of the inputs in one of its monomials."""

_MOST_FACTORS_SHOWN = 16


def check(site: CallSite, context: Context) -> None:
    try:
        offender = nonlinear_monomial(site)
    except OutOfSteps:
        raise CompileError(at_call("promise.affine-undecided", site)) from None
    if offender:
        output, monomial = offender
        found = at_call("promise.not-affine", site, term=term_text(site, offender))
        raise CompileError(found.with_data(output=output, monomial=list(monomial)))


def nonlinear_monomial(site: CallSite) -> Offender | None:
    """`None` if the function is affine. Raises `OutOfSteps` if that is undecided."""
    if site.proof.artifact.get("form") == "anf":
        return _first_nonlinear(cast(list[list[list[int]]], site.proof.artifact["outputs"]))
    function, effort = proved(site)
    with suppress(OutOfSteps), effort.at_most(effort.left / 8):
        return by_expansion(function, effort)
    return by_search(function, effort)


def term_text(site: CallSite, offender: Offender) -> Phrase:
    (output, monomial), oracle = offender, site.oracle
    assert oracle.contract is not None
    shown = [*monomial[: _MOST_FACTORS_SHOWN - 1], *monomial[_MOST_FACTORS_SHOWN - 1 :][-1:]]
    factors = [oracle.wire_name(oracle.contract.inputs[place]) for place in shown]
    if len(shown) < len(monomial):
        factors.insert(-1, "…")
    product, degree = "·".join(factors), len(monomial)
    if not oracle.contract.outputs:
        return phrase("promise.term", monomial=product, degree=degree)
    name = oracle.wire_name(oracle.contract.outputs[output])
    return phrase("promise.term-of", monomial=product, degree=degree, output=name)


def by_expansion(function: Function, effort: Effort) -> Offender | None:
    expansion = Expansion(function.graph, effort)
    places = {variable: place for place, variable in enumerate(function.inputs)}
    return _first_nonlinear(
        [sorted(places[variable] for variable in monomial) for monomial in expansion.of(output)]
        for output in function.outputs
    )


def by_search(function: Function, effort: Effort) -> Offender | None:
    """Compares f with the one affine function that agrees with it on inputs of weight 0 and 1."""
    graph, inputs = function.graph, function.inputs
    effort.spend(len(graph.nodes) * (1 + len(inputs) // 200))
    units = {variable: 2 << place for place, variable in enumerate(inputs)}
    reasoner = Reasoner(graph, effort)
    for place, values in enumerate(simulate(graph, function.outputs, units, len(inputs) + 1)):
        constant = values & 1
        slopes = values >> 1 ^ ((1 << len(inputs)) - 1) * constant
        line = graph.parity(inputs[i] for i in ones_of(slopes)) ^ constant
        difference = graph.xor(function.outputs[place], line)
        if (found := reasoner.witness(difference)) is not None:
            least = _least(difference, found, reasoner)
            return place, [i for i, variable in enumerate(inputs) if variable in least]
    return None


def _least(literal: int, found: Assignment, reasoner: Reasoner) -> Assignment:
    """True variables that make a literal true, no subset of which does: one of its monomials."""
    graph = reasoner.graph
    variables = graph.support([literal])
    while True:
        reasoner.effort.spend(3 * len(graph.cone([literal])))
        found = found.intersection(variables)
        (within,) = graph.substitute([literal], {v: FALSE for v in variables if v not in found})
        smaller = reasoner.witness(graph.and_(within, graph.all(sorted(found)) ^ 1))
        if smaller is None:
            return found
        found &= smaller


def _first_nonlinear(outputs: Iterable[list[list[int]]]) -> Offender | None:
    for place, monomials in enumerate(outputs):
        if first := min((monomial for monomial in monomials if len(monomial) > 1), default=None):
            return place, first
    return None
