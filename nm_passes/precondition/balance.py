"""The promise `constant_or_balanced`: the function is 1 on none, half or all of its inputs."""

from nm_core import CompileError, Context
from nm_core.profiles import EXHAUSTIVE_WIDTH
from nm_core.verdicts import CallSite
from nm_passes.logic import OutOfSteps
from nm_passes.precondition.affine import nonlinear_monomial, term_text
from nm_passes.precondition.counting import count_ones
from nm_passes.precondition.sites import at_call, count_json, count_text, proved


def check(site: CallSite, context: Context) -> None:
    contract, width = site.oracle.contract, site.oracle.width
    assert contract is not None
    if len(contract.outputs) > 1:
        raise CompileError(at_call("promise.many-outputs", site, outputs=len(contract.outputs)))
    try:
        if context.options.profile.to_the_letter and width > EXHAUSTIVE_WIDTH:
            _require_affine(site)
            return
        ones = count_ones(*proved(site))
    except OutOfSteps:
        raise CompileError(at_call("promise.balance-undecided", site)) from None
    total = 1 << len(contract.inputs)
    if ones not in (0, total // 2, total):
        nearest = min(ones, abs(ones - total // 2), total - ones)
        counts = {"ones": ones, "total": total, "distance": nearest}
        found = at_call("promise.unbalanced", site, **{k: count_text(n) for k, n in counts.items()})
        raise CompileError(found.with_data(ones=count_json(ones), inputs=len(contract.inputs)))


def _require_affine(site: CallSite) -> None:
    """An affine function is constant or balanced, and the RFC counts no other this wide."""
    if offender := nonlinear_monomial(site):
        sizes = {"width": site.oracle.width, "ceiling": EXHAUSTIVE_WIDTH}
        raise CompileError(
            at_call("promise.too-wide", site, term=term_text(site, offender), **sizes)
        )
