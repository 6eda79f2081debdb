"""Whether two routines are the same operator: one, then the other's inverse, is the identity."""

from contextlib import suppress

from msgspec.structs import replace

from nm_core.diagnostics import phrase
from nm_core.ir import Adjoint, Contract, Routine
from nm_core.semantics.flatten import gates
from nm_core.verdicts import Terms, Verdict
from nm_passes.logic import Effort, OutOfSteps, OutOfTime
from nm_passes.verify.reports import about, refutation
from nm_passes.verify.results import Established, Finding, Unknown
from nm_passes.verify.seam import Seam
from nm_passes.verify.symbolic import establish_symbolically

_MOST_GATES_HELD = 1_000_000
_STEPS_PER_GATE = 1000


def _differ_only_locally(first: Routine, second: Routine, terms: Terms, effort: Effort) -> bool:
    count = first.budget.gates + second.budget.gates
    if count <= _MOST_GATES_HELD:
        with suppress(OutOfSteps), effort.at_most(_STEPS_PER_GATE * (count + 100)):
            seam = Seam(gates(first.body), gates(second.body), terms.tolerance, effort)
            return seam.distance(terms.up_to_global_phase) <= terms.tolerance
    return False


def compare_routines(first: Routine, second: Routine, terms: Terms) -> Verdict:
    width = max(first.width, second.width)
    # With every wire borrowed, an XOR oracle may change nothing at all.
    identity = Contract("xor", inputs=())
    body = (*first.body, Adjoint(second.body))
    both = replace(first, width=width, body=body, contract=identity)
    effort = Effort(timeout=terms.timeout)
    try:
        if _differ_only_locally(first, second, terms, effort):
            return Verdict(verdict="proved", tier="symbolic")
        found = establish_symbolically(both, identity, terms, effort)
    except OutOfTime:
        found = Unknown(phrase("verify.out-of-time"))
    if isinstance(found, Established):
        return Verdict(verdict="proved", tier="symbolic")
    if isinstance(found, Finding):
        return refutation(both, found, "symbolic", "not-equivalent", other=second.label)
    undecided = about("equivalence-undecided", first, other=second.label, reason=found.reason)
    return Verdict(verdict="undecided", tier="symbolic", diagnostics=(undecided,))
