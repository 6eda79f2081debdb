"""What the compiler made of a program, and why."""

import msgspec

from nm_core import Program
from nm_core.diagnostics import Phrase, phrase
from nm_core.diagnostics.wording import Language, worded
from nm_core.ir import Entry, Routine
from nm_core.profiles import EXHAUSTIVE_WIDTH
from nm_core.verdicts import Proof
from nm_passes.explaining.backends import BackendFit, backend_fits
from nm_passes.explaining.functions import Description, describe_function
from nm_passes.logic import Effort
from nm_passes.subject import find_routine
from nm_passes.verify.structural import Cause, establish_structurally

MOST_DESCRIBED = 100
_MOST_EXACT_IN_JSON = 2**53


class OracleAccount(msgspec.Struct, frozen=True):
    oracle: Routine
    tier: str
    why: str
    function: Description
    """Empty for the oracles past the first `MOST_DESCRIBED`."""

    @property
    def implements(self) -> str | None:
        span = self.oracle.contract and self.oracle.contract.implements_span
        return " ".join(span.text.split()) if span else None

    def to_json(self) -> dict[str, object]:
        function = msgspec.to_builtins(self.function)
        if (count := self.function.marked_count) and count > _MOST_EXACT_IN_JSON:
            function["markedCount"] = hex(count)
        return {"why": self.why, "implements": self.implements, "function": function}


class Explanation(msgspec.Struct, frozen=True):
    program: Program
    oracles: list[OracleAccount]
    subject: Routine | None
    """What the backends were asked to run."""
    backends: list[BackendFit]

    def to_json(self) -> dict[str, object]:
        """The report of `nm check`, with more on each oracle, and the backends."""
        report = self.program.to_json()
        checked = report["oracles"]
        assert isinstance(checked, list)
        pairs = zip(checked, self.oracles, strict=True)
        oracles = [{**known, **account.to_json()} for known, account in pairs]
        return {**report, "oracles": oracles, "backends": msgspec.to_builtins(self.backends)}


def explain(program: Program, language: Language = "en") -> Explanation:
    module, accounts = program.module, []
    for number, oracle in enumerate(module.oracles):
        proof = program.proofs[oracle.name]
        function = describe_function(oracle, proof) if number < MOST_DESCRIBED else Description()
        why = worded(tier_reason(oracle, proof), language)
        accounts.append(OracleAccount(oracle, proof.tier, why, function))
    if not (module.main or module.oracles):
        return Explanation(program, accounts, None, [])
    subject = find_routine(module)
    entry = module.main if module.main and module.main.routine is subject else Entry("", subject)
    return Explanation(program, accounts, entry.routine, backend_fits(program, entry, language))


def tier_reason(oracle: Routine, proof: Proof) -> Phrase:
    """Why an oracle was proved in its tier."""
    assert oracle.contract is not None
    cause = None
    if proof.tier != "structural":
        cause = establish_structurally(oracle, oracle.contract, Effort())
    if not isinstance(cause, Cause):
        return phrase("tool.why-structural")
    sizes = {"width": oracle.width, "ceiling": EXHAUSTIVE_WIDTH}
    return phrase(f"tool.why-{proof.tier}", cause=cause.words, **sizes)
