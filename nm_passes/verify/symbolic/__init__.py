"""The symbolic tier."""

from nm_core.diagnostics import phrase
from nm_core.ir import Contract, Routine
from nm_core.verdicts import Terms
from nm_passes.logic import Effort
from nm_passes.verify.results import Result, Unknown


def establish_symbolically(
    oracle: Routine, contract: Contract, terms: Terms, effort: Effort
) -> Result:
    return Unknown(phrase("verify.out-of-steps"))
