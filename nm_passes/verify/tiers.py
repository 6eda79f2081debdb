"""Chooses an oracle's tier, and turns what the tier finds into a verdict."""

from msgspec.structs import replace

from nm_core.artifacts import json_digest
from nm_core.diagnostics import Diagnostic, Phrase, phrase
from nm_core.ir import Contract, Routine
from nm_core.profiles import EXHAUSTIVE_WIDTH, FULL, Profile
from nm_core.verdicts import Proof, Terms, Tier, Verdict
from nm_passes.logic import Effort, Function, OutOfSteps, OutOfTime
from nm_passes.verify.canonical import circuit_artifact
from nm_passes.verify.comparison import first_difference, specified
from nm_passes.verify.reports import about, refutation
from nm_passes.verify.results import MOST_GATES, Established, Finding, Result, Unknown
from nm_passes.verify.structural import Cause, establish_structurally

_COMPARISON_STEPS = 10_000_000


def proved_function(oracle: Routine, proof: Proof) -> Function:
    # Another prover's proof carries nothing that we can read, so the oracle is proved again.
    found = proof.evidence
    if not isinstance(found, Established):
        found = Trial(oracle, FULL, Terms()).establish()
    if not isinstance(found, Established):
        raise OutOfSteps
    return found.function(Effort())


class Trial:
    """One oracle on its way to a verdict."""

    def __init__(
        self, oracle: Routine, profile: Profile, terms: Terms, effort: Effort | None = None
    ) -> None:
        assert oracle.contract is not None
        self.oracle = oracle
        self.contract: Contract = oracle.contract
        self.profile = profile
        self.terms = terms
        self.effort = effort or Effort(timeout=terms.timeout)
        self.tier: Tier = "structural"
        self.cause: Cause | None = None

    def verdict(self, against: Routine | None, earlier: Proof | None) -> Verdict:
        try:
            if earlier and not against and self._admits(earlier):
                verdict = Verdict(verdict="proved", tier=earlier.tier, proof=earlier)
            else:
                verdict = self._judge(against)
        except OutOfTime:
            verdict = self._undecided(phrase("verify.out-of-time"))
        return replace(verdict, diagnostics=(*self._fallback(), *verdict.diagnostics))

    def establish(self, beside: Established | None = None) -> Result | None:
        """Whether the contract holds for some function. `None` if the profile has no tier."""
        structural = establish_structurally(self.oracle, self.contract, self.effort)
        if isinstance(structural, Established):
            return structural
        self.cause, self.tier = structural, "exhaustive"
        if self.oracle.width <= EXHAUSTIVE_WIDTH:
            from nm_passes.verify.exhaustive import establish_exhaustively

            return establish_exhaustively(self.oracle, self.contract, self.terms, self.effort)
        if self.profile.to_the_letter:
            return None
        from nm_passes.verify.symbolic import establish_symbolically

        self.tier = "symbolic"
        return establish_symbolically(self.oracle, self.contract, self.terms, self.effort, beside)

    def _admits(self, proof: Proof) -> bool:
        if proof.digest != self.oracle.digest:
            return False
        if proof.tier != "structural":
            # Its note is made again, as the spans may have moved.
            cause = establish_structurally(self.oracle, self.contract, self.effort)
            self.cause = cause if isinstance(cause, Cause) else None
        return proof.tier != "symbolic" or not self.profile.to_the_letter

    def _judge(self, against: Routine | None) -> Verdict:
        found = self.establish()
        if not isinstance(found, Established):
            return self._failure(found)
        try:
            objection = self._check_specification(found) or self._check_against(found, against)
        except (OutOfSteps, OutOfTime) as stop:
            key = "verify.out-of-time" if isinstance(stop, OutOfTime) else "verify.out-of-steps"
            undecided = about("comparison-undecided", self.oracle, reason=phrase(key))
            return Verdict(verdict="undecided", tier=self.tier, diagnostics=(undecided,))
        return objection or Verdict(verdict="proved", tier=self.tier, proof=self._proof(found))

    def _proof(self, found: Established) -> Proof:
        artifact = found.artifact or circuit_artifact(self.oracle, self.contract, self.effort)
        return Proof(
            digest=self.oracle.digest,
            tier=found.tier,
            artifact=artifact,
            artifact_hash=json_digest(artifact),
            error_bound=found.error_bound,
            evidence=found,
        )

    def _check_specification(self, found: Established) -> Verdict | None:
        if self.contract.implements is None:
            return None
        if found.shape is not None:
            from nm_passes.verify.symbolic.mirror import mirrors_specification

            if mirrors_specification(found.shape, self.contract, self.oracle.width, self.effort):
                return None
        function = found.function(self.effort)
        with self.effort.at_most(self._comparison_steps(function)):
            wanted = specified(function, self.contract, self.oracle.width, self.effort)
        return self._compare(function, wanted, "wrong-function")

    def _check_against(self, found: Established, against: Routine | None) -> Verdict | None:
        if against is None:
            return None
        reference = replace(against, contract=replace(self.contract, implements=None))
        trial = Trial(reference, self.profile, self.terms, self.effort)
        theirs = trial.establish(beside=found)
        if not isinstance(theirs, Established):
            verdict = replace(trial._failure(theirs), tier=self.tier)
            if verdict.verdict == "undecided":
                return verdict
            lead = about("bad-reference", self.oracle, other=against.label)
            return replace(
                verdict, fault="wrong-function", diagnostics=(lead, *verdict.diagnostics)
            )
        if found.shape is not None and found.shape == theirs.shape:
            return None
        function = found.function(self.effort)
        wanted = theirs.function(self.effort).on(function.graph, function.inputs)
        return self._compare(function, wanted, "differs", other=against.label)

    def _comparison_steps(self, function: Function) -> float:
        if self.terms.timeout is not None:
            return self.effort.left
        return _COMPARISON_STEPS + 200 * len(function.graph.nodes)

    def _compare(
        self, function: Function, wanted: list[int], key: str, **words: str
    ) -> Verdict | None:
        free_phase = self.terms.up_to_global_phase
        with self.effort.at_most(self._comparison_steps(function)):
            finding = first_difference(function, wanted, self.contract, free_phase, self.effort)
        if finding is None:
            return None
        from nm_passes.verify.replay import confirm_value

        finding = confirm_value(self.oracle, self.contract, finding, free_phase, self.effort)
        return refutation(self.oracle, finding, self.tier, key, **words)

    def _failure(self, found: Finding | Unknown | None) -> Verdict:
        if isinstance(found, Finding):
            key: str = found.fault
            if key.endswith("-phase"):
                key = f"{self.contract.kind}-{key}"
            return refutation(self.oracle, found, self.tier, key)
        return self._undecided(found.reason if found else None)

    def _undecided(self, reason: Phrase | None) -> Verdict:
        if self.cause is None or (self.tier == "exhaustive" and reason):
            undecided = about("narrow-undecided", self.oracle, reason=reason)
        elif reason and self.oracle.budget.gates > MOST_GATES:
            undecided = about("long-undecided", self.oracle, reason=reason)
        else:
            undecided = about(
                "undecided" if reason else "too-wide",
                self.oracle,
                reason=reason,
                width=self.oracle.width,
                ceiling=EXHAUSTIVE_WIDTH,
                cause=self.cause.words,
            )
        return Verdict(verdict="undecided", tier=self.tier, diagnostics=(undecided,))

    def _fallback(self) -> tuple[Diagnostic, ...]:
        if self.cause is None or self.contract.kind == "phase":
            return ()
        note = about("not-structural", self.oracle, self.cause.span, cause=self.cause.words)
        return (note if self.profile.to_the_letter else note.with_severity("note"),)
