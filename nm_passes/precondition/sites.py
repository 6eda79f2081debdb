"""What every promise needs of its call site: the proved function, and a way to speak of it."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from nm_core.diagnostics import Diagnostic, Phrase, diagnostic, phrase
from nm_core.verdicts import CallSite
from nm_passes.logic import Effort, Function
from nm_passes.verify import function_of

PROMISE_STEPS = 10_000_000
_STEPS_PER_NODE = 40
_MOST_EXACT = 1 << 53


def proved(site: CallSite, steps: int = PROMISE_STEPS) -> tuple[Function, Effort]:
    """The oracle's function, and an allowance that grows with it. May raise `OutOfSteps`."""
    function = function_of(site.oracle, site.proof)
    return function, Effort(steps + _STEPS_PER_NODE * len(function.graph.nodes))


def at_call(key: str, site: CallSite, **arguments: object) -> Diagnostic:
    """A diagnostic at the call, which also shows both declarations."""
    algorithm, oracle = site.algorithm.label, site.oracle.label
    found = diagnostic(key, site.obligation.span, algorithm=algorithm, oracle=oracle, **arguments)
    found = found.also(phrase("common.declared-here", name=oracle), site.oracle.span)
    return found.also(phrase("promise.needed-here", name=algorithm), site.obligation.declared_at)


def reals() -> Context:
    """Arithmetic whose range, unlike a float's, holds 2^N and its reciprocal at any width."""
    return Context(prec=30, Emax=MAX_EMAX, Emin=MIN_EMIN)


def real(count: int) -> Decimal:
    dropped = max(count.bit_length() - 128, 0)
    return reals().multiply(count >> dropped, reals().power(2, dropped))


def count_text(count: int) -> Phrase | str:
    if count < _MOST_EXACT:
        return phrase("common.number", number=count)
    if count.bit_count() == 1:
        return f"2^{count.bit_length() - 1}"
    return phrase("promise.about", number=f"{real(count):.4e}")


def count_json(count: int) -> int | str:
    """An integer where every JSON reader keeps it whole, and otherwise its leading digits."""
    return count if count < _MOST_EXACT else f"{real(count):.11e}"
