"""Runs suspect inputs, by plain simulation where that fits."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from nm_core.ir import Contract, Routine
from nm_core.verdicts import Terms
from nm_passes.logic import Effort, OutOfSteps
from nm_passes.verify.examiner import Examiner
from nm_passes.verify.replay import Replayer
from nm_passes.verify.results import Finding
from nm_passes.verify.symbolic.action import Action


class Prosecutor:
    def __init__(self, oracle: Routine, contract: Contract, terms: Terms, effort: Effort) -> None:
        self._contract = contract
        self._terms = terms
        self._effort = effort
        self._replaying = Examiner(contract, Replayer(oracle, effort), terms)

    def first_fault(self, inputs: Iterable[int], action: Action | None = None) -> Finding | None:
        if action is None:
            return self._replaying.first_fault(inputs)
        inputs = list(inputs)
        # The search is over, and each run is bounded on its own.
        with self._effort.unlimited():
            with suppress(OutOfSteps):
                return self._replaying.first_fault(inputs)
            found = Examiner(self._contract, action.run, self._terms).first_fault(inputs)
        return replace(found, replayed=False) if found else None
