"""The symbolic tier: a ladder of methods, each tried within its share of the work.

A method proves the contract or names suspect inputs. Only running a suspect refutes it.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from random import Random

from nm_core.diagnostics import phrase
from nm_core.ir import Contract, Routine
from nm_core.verdicts import Terms
from nm_passes.logic import Effort, OutOfSteps, OutOfTime
from nm_passes.verify.results import MOST_GATES, Established, Finding, Result, Unknown
from nm_passes.verify.symbolic.action import Shape, Suspect
from nm_passes.verify.symbolic.angles import is_round
from nm_passes.verify.symbolic.attempt import Attempt, angles_in
from nm_passes.verify.symbolic.forms import Forms
from nm_passes.verify.symbolic.gate_rules import GateRules
from nm_passes.verify.symbolic.independent import IndependentForms
from nm_passes.verify.symbolic.pathsum import FormTooLong, Lengths
from nm_passes.verify.symbolic.suspects import Prosecutor

Rung = Callable[[], Established | Finding | None]

_QUICK_STEPS = 300_000
_THOROUGH_STEPS = 5_000_000
_STEPS_PER_GATE = 50
_GROWTH = 4
_ANY_LENGTH, _NAMED = Lengths(), Lengths(named=96)
_LONG_FORM_ATOMS_PER_GATE = 100
_FEW_VARIABLES, _MOST_ENUMERATED = 10, 24
_MANY_GATES = 20_000
_FIRST_PROBES, _LATER_PROBES = 2, 32


def establish_symbolically(
    oracle: Routine,
    contract: Contract,
    terms: Terms,
    effort: Effort,
    beside: Established | None = None,
) -> Result:
    """With `beside`, it works in the same algebra, so that like circuits get equal shapes."""
    if oracle.budget.gates > MOST_GATES:
        return Unknown(phrase("verify.too-long", gates=oracle.budget.gates, limit=MOST_GATES))
    return Ladder(oracle, contract, terms, effort).climb(beside)


class Ladder:
    def __init__(self, oracle: Routine, contract: Contract, terms: Terms, effort: Effort) -> None:
        self._oracle = oracle
        self._contract = contract
        self._terms = terms
        self._effort = effort
        self._prosecutor = Prosecutor(oracle, contract, terms, effort)
        self._last_attempt: Attempt | None = None
        self._probes = _probes(oracle.width)
        self._variables = oracle.width - len(contract.clean)
        self._rounding = 0.0
        self._has_summed = False

    def climb(self, beside: Established | None) -> Result:
        try:
            found = self._first_result(beside)
        except OutOfTime:
            if not self._rounding:
                raise
            found = None
        if found is None and self._rounding:
            tolerance = self._terms.tolerance
            return Unknown(phrase("verify.rounding", bound=self._rounding, tolerance=tolerance))
        return found or Unknown(phrase("verify.out-of-steps"))

    def _first_result(self, beside: Established | None) -> Established | Finding | None:
        linear = _STEPS_PER_GATE * (self._oracle.budget.gates + self._oracle.width)
        shape = beside.shape if beside else None
        shared = shape.forms if isinstance(shape, Shape) and type(shape.forms) is Forms else None
        angles = angles_in(self._oracle)
        if not all(math.isfinite(angle) for angle, _ in angles):
            self._rounding = math.inf
            return None
        are_round = all(is_round(angle) for angle, is_plain in angles if is_plain)
        gauge, *others = (False,) if are_round else (True, False)
        quick: list[Rung] = [
            partial(self._sum_short_paths, gauge, shared),
            partial(self.probe, _FIRST_PROBES),
            partial(self._sum_otherwise, gauge, as_written=True),
            *(partial(self._sum_otherwise, other, as_written=False) for other in others),
        ]
        thorough: list[Rung] = [
            partial(self.sum_paths, gauge, IndependentForms),
            partial(self.probe, _LATER_PROBES),
            partial(self.sum_paths, gauge),
            *(partial(self.sum_paths, other, IndependentForms) for other in others),
            partial(self.sum_paths, gauge, as_written=True),
        ]
        thorough.insert(0 if self._variables <= _FEW_VARIABLES else len(thorough), self.enumerate)
        if self._variables <= _FEW_VARIABLES and self._oracle.budget.gates > _MANY_GATES:
            quick.insert(0, self.enumerate)
        rungs, steps = quick, _QUICK_STEPS + linear
        while rungs:
            unfinished = []
            for rung in rungs:
                try:
                    with self._effort.at_most(steps):
                        found = rung()
                except OutOfSteps:
                    unfinished.append(rung)
                    continue
                if isinstance(found, Finding):
                    return found
                if found and found.error_bound <= self._terms.tolerance:
                    return found
                self._rounding = found.error_bound if found else self._rounding
            if rungs is quick:
                rungs, steps = thorough, _THOROUGH_STEPS + 4 * linear
            elif self._terms.timeout is None or steps > 1e12:
                break
            else:
                rungs, steps = unfinished, steps * _GROWTH
        return None

    def sum_paths(
        self,
        fix_gauge: bool,
        algebra: Forms | type[Forms] | None = None,
        lengths: Lengths = _ANY_LENGTH,
        as_written: bool = False,
    ) -> Established | Finding | None:
        forms = algebra if isinstance(algebra, Forms) else (algebra or Forms)(self._effort)
        rules = GateRules(self._terms.tolerance, as_written)
        attempt = self._last_attempt = Attempt(self._oracle, self._contract, forms, lengths, rules)
        action = attempt.action(self._terms.tolerance, fix_gauge)
        if action is None:
            if attempt.was_cut_short:
                raise OutOfSteps
            return None
        self._has_summed = True
        try:
            found = action.establish(self._contract, self._terms)
        except Suspect as suspect:
            return self._prosecutor.first_fault(suspect.inputs, action)
        if found.error_bound <= self._terms.tolerance:
            return found
        return self._prosecutor.first_fault([], action) or found

    def _sum_short_paths(
        self, fix_gauge: bool, shared: Forms | None, as_written: bool = False
    ) -> Established | Finding | None:
        short = Lengths(refused=_LONG_FORM_ATOMS_PER_GATE * self._oracle.budget.gates)
        try:
            return self.sum_paths(fix_gauge, shared, short, as_written)
        except FormTooLong:
            return self.sum_paths(fix_gauge, None, _NAMED, as_written)

    def _sum_otherwise(self, fix_gauge: bool, as_written: bool) -> Established | Finding | None:
        """Now and then, cancelling Hadamards or fixing the gauge is why a variable stays."""
        has_cancelled = self._last_attempt and self._last_attempt.rules.has_cancelled
        if self._has_summed or (as_written and not has_cancelled):
            return None
        return self._sum_short_paths(fix_gauge, None, as_written)

    def probe(self, count: int) -> Finding | None:
        """Plain simulation of a few inputs, and of those that the last attempt points to."""

        def inputs() -> Iterator[int]:
            yield from islice(self._probes, 2)
            with self._effort.at_most(self._effort.left / 2):
                leads = self._last_attempt.leads() if self._last_attempt else []
            yield from list(dict.fromkeys(leads))[:count]
            yield from islice(self._probes, count - 1)

        return self._prosecutor.first_fault(inputs())

    def enumerate(self) -> Established | Finding | None:
        if self._variables > _MOST_ENUMERATED:
            return None
        from nm_passes.verify.symbolic.enumeration import enumerate_inputs

        try:
            return enumerate_inputs(self._oracle, self._contract, self._terms, self._effort)
        except Suspect as suspect:
            return self._prosecutor.first_fault(suspect.inputs)


def _probes(width: int) -> Iterator[int]:
    draw, ones = Random(0).getrandbits, (1 << width) - 1
    yield from (0, draw(width), ones)
    while True:
        yield draw(width)
        rare = draw(width) & draw(width) & draw(width)
        yield from (ones ^ rare, rare)
