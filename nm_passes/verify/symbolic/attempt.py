"""One pass of a circuit through the path sum."""

from collections import deque
from contextlib import suppress

from nm_core.ir import Contract, Gate, Routine, reachable, walk
from nm_core.semantics.flatten import gates
from nm_passes.logic import Assignment, OutOfSteps, Reasoner
from nm_passes.verify.symbolic.action import Action, state_of
from nm_passes.verify.symbolic.angles import is_round
from nm_passes.verify.symbolic.forms import ONE, ZERO, Form, Forms
from nm_passes.verify.symbolic.gate_rules import GateRules
from nm_passes.verify.symbolic.gauge import Gauge
from nm_passes.verify.symbolic.pathsum import PathSum

_DIGIT_SHARE = 4
_MOST_LEADS = 8


def has_loose_angles(routine: Routine) -> bool:
    """Whether a one-qubit gate has an angle that is no short binary fraction of pi."""
    angles = {
        angle
        for callee in reachable([routine])
        for op in walk(callee.body)
        if type(op) is Gate and op.targets and not op.controls
        for angle in op.angles
    }
    return not all(map(is_round, angles))


class Attempt:
    def __init__(self, oracle: Routine, contract: Contract, forms: Forms) -> None:
        forms.effort.spend(oracle.width)
        clean = set(contract.clean)
        self._oracle = oracle
        self._forms = forms
        self._reasoner = Reasoner(forms.graph, forms.effort)
        self._start = [ZERO if wire in clean else forms.input(wire) for wire in range(oracle.width)]
        self._state = PathSum(forms, self._start, self._settle)
        self._obstacles: deque[Assignment] = deque(maxlen=_MOST_LEADS)
        self.was_cut_short = False

    def action(self, tolerance: float, fix_gauge: bool) -> Action | None:
        """`None` if some path variables cannot be summed out."""
        state, rules = self._state, GateRules(tolerance)
        gauge, circuit = Gauge(tolerance, self._forms.effort), gates(self._oracle.body)
        rules.apply(state, gauge.fixed(circuit) if fix_gauge else circuit)
        state.finish()
        if not state.is_classical:
            return None
        error = rules.error + gauge.error
        return Action(self._forms, self._reasoner, self._start, state.wires, state.phase, error)

    def leads(self) -> list[int]:
        """Rare inputs that may be why the attempt failed."""
        forms, found = self._forms, list(reversed(self._obstacles))
        with suppress(OutOfSteps):
            unsettled = [*self._state.phase.terms, *self._state.wires]
            stuck = [form for form in unsettled if not forms.summed.isdisjoint(form)]
            for group in stuck, unsettled:
                found += self._reasoner.rare_assignments(list(map(forms.literal, group)))
        return [state_of(forms, self._start, ones) for ones in found]

    def _settle(self, digit: Form) -> Form | None:
        forms, effort = self._forms, self._forms.effort
        if forms.definitions[max(digit)] is None:
            return None
        literal = forms.literal(digit)
        value = self._reasoner.samples.value(literal)
        if value not in (0, self._reasoner.samples.ones):
            return None
        try:
            with effort.at_most(effort.left / _DIGIT_SHARE):
                witness = self._reasoner.witness(literal ^ value & 1)
        except OutOfSteps:
            self.was_cut_short = True
            return None
        if witness is None:
            return ONE if value else ZERO
        self._obstacles.append(witness)
        return None
