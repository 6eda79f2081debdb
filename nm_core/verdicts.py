"""What verification concludes."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from nm_core.diagnostics import Diagnostic
from nm_core.display import mime_bundle
from nm_core.ir import Obligation, Routine
from nm_core.profiles import TOLERANCE
from nm_core.source import Span

Tier = Literal["structural", "exhaustive", "symbolic"]
Fault = Literal[
    "dirty-ancilla",
    "input-modified",
    "output-not-xor",
    "not-diagonal",
    "relative-phase",
    "global-phase",
    "wrong-function",
]


class Terms(Struct, frozen=True, kw_only=True):
    """How strictly to judge an oracle, and for how long."""

    tolerance: float = TOLERANCE
    up_to_global_phase: bool = False
    timeout: float | None = None
    """Seconds. Without it, work is bounded by steps, so every machine gives the same verdict."""


class Counterexample(Struct, frozen=True, kw_only=True):
    """A basis input on which a routine goes wrong."""

    input: str
    """Character i is qubit i."""
    registers: tuple[tuple[str, str], ...] = ()
    """The same bits, by register."""
    expected: str = ""
    actual: str = ""
    """The qubit's value, the amplitude or the function's value, whichever is at fault."""
    probability: float = 1.0
    """Of finding the qubit's actual value, which is under 1 if it is left in superposition."""
    qubit: str | None = None
    """The qubit that ends wrong or, for a phase, one on whose input value it depends."""
    span: Span | None = None
    """The gate that last touched that qubit."""
    replayed: bool = False
    """Whether plain simulation of the gates has shown it."""

    def to_json(self) -> dict[str, object]:
        return {
            "input": self.input,
            "registers": dict(self.registers),
            "expected": self.expected,
            "actual": self.actual,
            "probability": self.probability,
            "qubit": self.qubit,
            "line": self.span.line if self.span else None,
            "replayed": self.replayed,
        }


class Proof(Struct, frozen=True, kw_only=True):
    """That one routine meets its contract."""

    digest: str
    """The `Routine.digest` of what was proved. The proof holds for nothing else."""
    tier: Tier
    artifact: Mapping[str, object]
    artifact_hash: str
    error_bound: float = 0.0
    """How far rounding may have left the routine from its contract, in operator norm."""
    evidence: object = None
    """Whatever its prover keeps, to give the proved function later."""

    def to_json(self) -> dict[str, object]:
        return {"tier": self.tier, "artifactHash": self.artifact_hash}


class Verdict(Struct, frozen=True, kw_only=True):
    verdict: Literal["proved", "refuted", "undecided"]
    tier: Tier
    proof: Proof | None = None
    fault: Fault | None = None
    counterexample: Counterexample | None = None
    diagnostics: tuple[Diagnostic, ...] = ()

    _repr_mimebundle_ = mime_bundle

    def __str__(self) -> str:
        found = f"{self.verdict} ({self.fault or self.tier})"
        return f"{found}: {self.counterexample.input}" if self.counterexample else found

    def to_json(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "tier": self.tier,
            "fault": self.fault,
            "counterexample": self.counterexample and self.counterexample.to_json(),
            **(self.proof.to_json() if self.proof else {}),
            **({"errorBound": self.proof.error_bound} if self.proof else {}),
        }


class CallSite(Struct, frozen=True):
    """A call of an algorithm with a proved oracle, as a promise sees it."""

    obligation: Obligation
    algorithm: Routine
    oracle: Routine
    proof: Proof
