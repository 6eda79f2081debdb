"""Whether two routines are the same operator: one, then the other's inverse, is the identity."""

from msgspec.structs import replace

from nm_core.diagnostics import phrase
from nm_core.ir import Adjoint, Contract, Routine
from nm_core.verdicts import Terms, Verdict
from nm_passes.logic import Effort, OutOfTime
from nm_passes.verify.reports import about, label, refutation
from nm_passes.verify.results import Established, Finding, Unknown
from nm_passes.verify.symbolic import establish_symbolically


def compare_routines(first: Routine, second: Routine, terms: Terms) -> Verdict:
    width = max(first.width, second.width)
    # With every wire borrowed, an XOR oracle may change nothing at all.
    identity = Contract("xor", inputs=())
    body = (*first.body, Adjoint(second.body))
    both = replace(first, width=width, body=body, contract=identity)
    try:
        found = establish_symbolically(both, identity, terms, Effort(timeout=terms.timeout))
    except OutOfTime:
        found = Unknown(phrase("verify.out-of-time"))
    if isinstance(found, Established):
        return Verdict(verdict="proved", tier="symbolic")
    if isinstance(found, Finding):
        return refutation(both, found, "symbolic", "not-equivalent", other=label(second))
    undecided = about("equivalence-undecided", first, other=label(second), reason=found.reason)
    return Verdict(verdict="undecided", tier="symbolic", diagnostics=(undecided,))
