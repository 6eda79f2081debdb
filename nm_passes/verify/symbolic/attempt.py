"""One pass of a circuit through the path sum."""

from collections import deque
from contextlib import suppress
from itertools import groupby

from nm_core.ir import (
    Adjoint,
    Body,
    Call,
    Contract,
    Controlled,
    Gate,
    Loop,
    Routine,
    Within,
    reachable,
    walk,
)
from nm_core.semantics.flatten import gates
from nm_passes.logic import Assignment, OutOfSteps, Reasoner
from nm_passes.verify.symbolic.action import Action, state_of
from nm_passes.verify.symbolic.forms import ONE, ZERO, Form, Forms
from nm_passes.verify.symbolic.gate_rules import GateRules
from nm_passes.verify.symbolic.gauge import Gauge
from nm_passes.verify.symbolic.pathsum import Lengths, PathSum
from nm_passes.verify.symbolic.phases import Phase

_DIGIT_SHARE = 4
_MOST_LEADS = 8


def angles_in(routine: Routine) -> set[tuple[float, bool]]:
    """Each distinct angle, with whether it is that of a plain one-qubit gate."""
    return {
        (angle, len(op.targets) == 1 and not op.controls)
        for callee in reachable([routine])
        for op in walk(callee.body)
        if type(op) is Gate
        for angle in op.angles
    }


def _wires_touched(body: Body) -> list[int]:
    touched: set[int] = set()
    for op in walk(body):
        if isinstance(op, Gate):
            touched.update(op.targets, op.controls)
        elif isinstance(op, Call):
            touched.update(op.wires)
        elif isinstance(op, Controlled):
            touched.update(op.controls)
    return list(touched)


class Attempt:
    def __init__(
        self, oracle: Routine, contract: Contract, forms: Forms, lengths: Lengths, rules: GateRules
    ) -> None:
        clean = set(contract.clean)
        self._oracle = oracle
        self._forms = forms
        self.rules = rules
        self._reasoner = Reasoner(forms.graph, forms.effort)
        self._start = [ZERO if wire in clean else forms.input(wire) for wire in range(oracle.width)]
        self._state = PathSum(forms, self._start, self._settle, lengths)
        self._obstacles: deque[Assignment] = deque(maxlen=_MOST_LEADS)
        self.was_cut_short = False

    def action(self, tolerance: float, fix_gauge: bool) -> Action | None:
        """`None` if some path variables cannot be summed out."""
        state, rules = self._state, self.rules
        gauge = Gauge(tolerance, self._forms.effort)
        if fix_gauge:
            rules.apply(state, gauge.fixed(gates(self._oracle.body)))
        else:
            self._run(self._oracle.body)
        state.finish()
        if not state.is_classical:
            return None
        error = rules.error + gauge.error + state.neglected
        forms, is_loose = self._forms, bool(state.slack)
        return Action(forms, self._reasoner, self._start, state.wires, state.phase, error, is_loose)

    def leads(self) -> list[int]:
        """Rare inputs that may be why the attempt failed."""
        forms, found = self._forms, list(reversed(self._obstacles))
        with suppress(OutOfSteps):
            unsettled = [*self._state.phase.terms, *self._state.wires]
            stuck = [form for form in unsettled if not forms.summed.isdisjoint(form)]
            for group in stuck, unsettled:
                found += self._reasoner.rare_assignments(list(map(forms.literal, group)))
        return [state_of(forms, self._start, ones) for ones in found]

    def _run(self, body: Body) -> None:
        for is_block, ops in groupby(body, lambda op: type(op) in (Within, Loop)):
            if not is_block:
                self.rules.apply(self._state, gates(ops))
                continue
            for op in ops:
                if isinstance(op, Within):
                    self._conjugate(op)
                elif isinstance(op, Loop):
                    self._run(op.body)

    def _conjugate(self, op: Within) -> None:
        """Where the body leaves the computed wires as they were, undoing is just going back."""
        state, rules, uncompute = self._state, self.rules, [Adjoint(op.compute)]
        if not state.is_classical:
            rules.apply(state, gates([op]))
            return
        touched = _wires_touched(op.compute)
        self._forms.effort.spend(len(touched))
        before, outer = [state.wires[wire] for wire in touched], state.phase
        error = rules.error + state.neglected
        state.phase = Phase()
        self._run(op.compute)
        computed = [state.wires[wire] for wire in touched]
        error = rules.error + state.neglected - error
        aside, state.phase, was_classical = state.phase, outer, state.is_classical
        if was_classical:
            self._run(op.body)
            if state.is_classical and computed == [state.wires[wire] for wire in touched]:
                for wire, form in zip(touched, before, strict=True):
                    state.wires[wire] = form
                rules.error += error
                return
        state.phase.constant += aside.constant
        for form, angle in aside.terms.items():
            state.turn(form, angle)
        if not was_classical:
            self._run(op.body)
        rules.apply(state, gates(uncompute))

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
