"""The Grover round check. It advises, and never refuses a program."""

import math
from decimal import Decimal, localcontext

from msgspec import Struct

from nm_core import Context
from nm_core.diagnostics import Phrase, phrase
from nm_core.verdicts import CallSite
from nm_passes.logic import OutOfSteps
from nm_passes.precondition.counting import count_ones
from nm_passes.precondition.sites import at_call, count_json, count_text, proved, real, reals

_STEPS = 400_000
_SMALL_ANGLE = 1e-9
"""Below this, a float cannot tell an angle from its sine."""
_MOST_EXACT_ROUNDS = 10**13


class Search(Struct, frozen=True):
    """R rounds succeed with probability sin²((2R + 1)θ), where sin²θ is the share marked."""

    angle: Decimal

    @classmethod
    def among(cls, marked: int, total: int) -> "Search":
        with localcontext(reals()):
            sine, cosine = ((real(n) / real(total)).sqrt() for n in (marked, total - marked))
        return cls(sine if float(sine) < _SMALL_ANGLE else Decimal(math.atan2(sine, cosine)))

    def success(self, rounds: int) -> Decimal:
        with localcontext(reals()):
            turned = real(2 * rounds + 1) * self.angle
            if float(turned) < _SMALL_ANGLE:
                return turned**2
            return Decimal(round(math.sin(turned % Decimal(math.pi)) ** 2, 30))

    @property
    def peak(self) -> int:
        """The rounds that turn nearest to a right angle, and the fewer if two tie."""
        with localcontext(reals()):
            above, below = (
                Decimal(math.pi) / (4 * self.angle) - Decimal("1e-12")
            ).as_integer_ratio()
        return above // below


def check(site: CallSite, context: Context) -> dict[str, object] | None:
    rounds = dict(site.algorithm.origin.arguments).get("R") if site.algorithm.origin else None
    if rounds is None or site.oracle.contract is None:
        return None
    try:
        marked = count_ones(*proved(site, _STEPS))
    except OutOfSteps:
        return {"rounds": rounds, "marked": None}
    total = 1 << len(site.oracle.contract.inputs)
    fields: dict[str, object] = {"rounds": rounds, "marked": count_json(marked)}
    if not marked:
        fields["successProbability"] = 0.0
        context.report(at_call("promise.nothing-marked", site).with_data(**fields))
        return fields
    search = Search.among(marked, total)
    peak = search.peak
    success, best = search.success(rounds), search.success(peak)
    fields |= {
        "successProbability": _rounded(success),
        "peakRounds": count_json(peak),
        "peakProbability": _rounded(best),
    }
    found = at_call(
        "promise.poor-rounds" if float(success) < float(best) / 2 else "promise.rounds",
        site,
        marked=count_text(marked),
        total=count_text(total),
        rounds=count_text(rounds),
        success=_probability_text(success),
        peak=_rounds_text(peak),
        best=_probability_text(best),
    )
    context.report(found.with_data(**fields))
    return fields


def _rounded(probability: Decimal) -> float:
    """Without the last digits, in which one machine's sine may differ from another's."""
    return float(f"{probability:.11e}")


def _probability_text(probability: Decimal) -> str:
    tiny = probability and float(probability) < 1e-4
    return f"{probability:.2e}" if tiny else f"{probability:.4f}"


def _rounds_text(rounds: int) -> Phrase | str:
    if rounds < _MOST_EXACT_ROUNDS:
        return phrase("common.number", number=rounds)
    return phrase("promise.about", number=f"{real(rounds):.4e}")
