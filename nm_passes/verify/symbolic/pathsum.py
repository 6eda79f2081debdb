"""A circuit as a sum over paths, with each path variable summed out as soon as no wire holds it.

The state is `2 ** (-halvings / 2)` times the sum, over the path variables, of `exp(i phase)` times
the basis state `wires`. Every rule here is an exact identity. The method is that of Amy,
"Towards large-scale functional verification of universal quantum circuits".
"""

import math
from collections.abc import Iterable

from msgspec import Struct

from nm_passes.verify.symbolic.angles import EIGHTH, HALF, MASK, QUARTER, noise_in, radians
from nm_passes.verify.symbolic.forms import ONE, ZERO, Form, Forms
from nm_passes.verify.symbolic.phases import Phase, Settle, as_sign

_LONG = 600


class FormTooLong(Exception):
    pass


class Lengths(Struct, frozen=True):
    """What to do about long forms, which cost quadratic time if they keep growing."""

    refused: float = math.inf
    """The atoms that all the long forms which are made may have between them."""
    named: float = math.inf
    """Naming keeps them short, but can hide that two of them are alike."""


class PathSum:
    def __init__(
        self, forms: Forms, wires: Iterable[Form], settle: Settle, lengths: Lengths
    ) -> None:
        self.forms = forms
        self.wires = list(wires)
        self.phase = Phase()
        self.halvings = 0
        self.slack = 0
        """Arbitrary angles that should cancel may miss by this much. `neglected` sums them."""
        self.neglected = 0.0
        self._settle = settle
        self._lengths = lengths
        self._short = min(_LONG, lengths.named / 2)
        self._in_long_forms = 0
        self._summed = forms.summed
        # By path variable, in no order. Both may list more than is still true.
        self._terms_with: dict[int, list[Form]] = {}
        self._wires_with: dict[int, set[int]] = {}

    @property
    def is_classical(self) -> bool:
        """Whether each basis state goes to one basis state, with a phase."""
        return not self._terms_with and not self.halvings

    def take_stock(self) -> int:
        """Raises `OutOfSteps` if it has grown too large. Returns the steps until the next time."""
        forms = [*self.wires, *self.phase.terms]
        self.forms.hold(0, passing=4 * len(forms) + sum(map(len, forms)))
        return 100_000 + len(forms)

    def turn(self, form: Form, angle: int) -> None:
        """Adds an angle to the phase wherever a form is 1."""
        if 0 in form:
            self.phase.constant += angle
            form, angle = form - ONE, -angle
        terms = self.phase.terms
        if form in terms:
            if total := terms[form] + angle & MASK:
                terms[form] = total
            else:
                del terms[form]
        elif form and (angle := angle & MASK):
            terms[form] = angle
            if not self._summed.isdisjoint(form):
                for variable in self.forms.paths_in(form):
                    self._terms_with[variable].append(form)

    def turn_both(self, a: Form, b: Form, angle: int) -> None:
        """Adds an even angle wherever two forms are both 1, without building their product."""
        self.turn(a, angle >> 1)
        self.turn(b, angle >> 1)
        self.turn(a ^ b, -(angle >> 1))

    def flip(self, wire: int, condition: Form) -> None:
        form = self.wires[wire] ^ condition
        if len(form) > self._short:
            self._in_long_forms += len(form)
            if self._in_long_forms > self._lengths.refused:
                raise FormTooLong
            form = self.forms.shortened(form, self._lengths.named)
        self.wires[wire] = form
        if not self._summed.isdisjoint(condition):
            for variable in self.forms.paths_in(condition):
                self._wires_with[variable].add(wire)

    def hadamard(self, wire: int) -> None:
        before, variable = self.wires[wire], self.forms.path_variable()
        self._terms_with[variable], self._wires_with[variable] = [], {wire}
        self.wires[wire] = after = frozenset((variable,))
        self.halvings += 1
        self.turn_both(before, after, HALF)
        if not self._summed.isdisjoint(before):
            released = sorted(self.forms.paths_in(before))
            for held in released:
                self._wires_with[held].discard(wire)
            if all(map(self._holders, released)):
                self._release(released[-1])
            self._reduce(released, before.difference(released))

    def finish(self) -> None:
        """Tries every variable once more."""
        for variable in list(self._terms_with):
            if variable in self._terms_with:
                self._shed(variable)
                self._release(variable)
                self._reduce([variable])

    def _holders(self, variable: int) -> list[int]:
        if not self._wires_with[variable]:
            return []
        paths_in, wires = self.forms.paths_in, self.wires
        holders = [wire for wire in self._wires_with[variable] if variable in paths_in(wires[wire])]
        self._wires_with[variable] = set(holders)
        return holders

    def _shed(self, variable: int) -> None:
        """Takes a variable off the wires that hold it in products, yet do not depend on it."""
        forms, at_zero, at_one = self.forms, dict[int, Form](), dict[int, Form]()
        for wire in self._holders(variable) if variable in forms.hidden else ():
            low = forms.replaced(self.wires[wire], variable, ZERO, at_zero)
            change = low ^ forms.replaced(self.wires[wire], variable, ONE, at_one)
            if change == ONE or (change and self._settle(change) != ZERO):
                return
            self.wires[wire] = low

    def _release(self, variable: int) -> None:
        """Changes variables, as in Gaussian elimination, to take this one off every wire."""
        pivots = {variable}
        while holders := self._holders(variable):
            self.forms.effort.spend(len(holders))
            held = self.wires[min(holders)] & self._summed
            hidden = self.forms.hidden_paths_in(held)
            free = [z for z in held - pivots - hidden if z in self._terms_with]
            if not free:
                return
            pivots.add(max(free))
            self._replace(max(free), held, {})

    def _reduce(self, pending: list[int], offset: Form = ZERO) -> None:
        while pending:
            variable = pending.pop()
            if variable not in self._terms_with or self._holders(variable):
                continue
            touched = self._sum_out(variable, offset)
            if variable in self._terms_with and self._unpair(variable):
                touched = self._sum_out(variable, offset)
            if touched:
                pending += sorted(touched.difference(pending))

    def _fine_terms(self, variable: int) -> set[Form]:
        """Its terms whose angles are no multiple of pi / 2."""
        terms = self.phase.terms
        self.forms.effort.spend(1 + len(self._terms_with[variable]))
        return {form for form in self._terms_with[variable] if terms.get(form, 0) & (QUARTER - 1)}

    def _unpair(self, variable: int) -> bool:
        """Takes a variable out of the fine terms, if it is only ever XORed with another there."""
        hidden = self.forms.hidden
        if variable in hidden or not (fine := self._fine_terms(variable)):
            return False
        for other in sorted(frozenset.intersection(*fine) - hidden - {variable}):
            is_free = other in self._terms_with and not self._holders(other)
            if is_free and self._fine_terms(other) == fine:
                self._replace(other, frozenset((other, variable)), {})
                return True
        return False

    def _tidy(self, group: list[Form]) -> None:
        """While no product holds a path variable, a term is a Z on some wires at some times.

        So moving its angle moves the operator by no more than that.
        """
        for form in group:
            if noise := noise_in(self.phase.terms.get(form, 0), self.slack):
                self.neglected += radians(abs(noise))
                self.turn(form, -noise)

    def _sum_out(self, variable: int, offset: Form) -> set[int]:
        """Applies a rule if one fits, and returns the variables whose terms have changed."""
        forms, terms = self.forms, self.phase.terms
        if self.slack and not forms.hidden:
            self._tidy(self._terms_with[variable])
        group = [form for form in dict.fromkeys(self._terms_with[variable]) if form in terms]
        self._terms_with[variable] = group
        forms.effort.spend(10 + 4 * len(group))
        alone, slope, remaining = frozenset((variable,)), Phase(), []
        nonlinear = variable in forms.hidden
        at_zero: dict[int, Form] = {}
        at_one: dict[int, Form] = {}
        for form in group:
            angle = terms[form]
            if nonlinear and variable in forms.hidden_paths_in(form):
                low = forms.replaced(form, variable, ZERO, at_zero)
                slope.add(forms.replaced(form, variable, ONE, at_one), angle)
                slope.add(low, -angle)
            else:
                low = form - alone
                slope.constant += angle
                slope.add(low, -2 * angle)
            remaining.append((low, angle))

        found = as_sign(slope, forms, self._settle)
        if found is None:
            return set()
        constant, sign = found
        if constant & HALF:
            sign ^= ONE
        solved = None
        if constant & QUARTER:
            # 1 + i (-1)^g is sqrt(2) times exp(i pi / 4) (-i)^g.
            remaining += (ONE, EIGHTH), (sign, -QUARTER)
            self.halvings -= 1
        else:
            # 1 + (-1)^g is 2 where g is 0, which fixes any variable in which g is linear.
            linear = (sign & forms.paths_in(sign)) - forms.hidden_paths_in(sign)
            if sign and not linear:
                return set()
            solved = max(linear, default=None)
            self.halvings -= 2

        for form in group:
            del terms[form]
        del self._terms_with[variable], self._wires_with[variable]
        touched: set[int] = set()
        if solved is not None:
            value, memo = sign - {solved}, dict[int, Form]()
            touched = self._replace(solved, value, memo) - {solved}
            remaining = [(forms.replaced(form, solved, value, memo), a) for form, a in remaining]
            del self._terms_with[solved], self._wires_with[solved]
            if offset - ONE and not nonlinear and forms.summed.isdisjoint(offset):
                remaining = self._best_anchored(remaining, offset)
        for form, angle in remaining:
            self.turn(form, angle)
            if not self._summed.isdisjoint(form):
                touched |= forms.paths_in(form)
        return touched

    def _best_anchored(self, terms: list[tuple[Form, int]], offset: Form) -> list[tuple[Form, int]]:
        """The terms of a summed variable, at whichever value of it cancels most of the phase.

        Any value is right, as the two paths now agree. A block and its mirror image leave opposite
        terms only if one takes the value that is 0 at its start, and the other at its end.
        """
        present, scores = self.phase.terms, [0, 0, 0, 0]
        shift = offset - ONE
        for form, angle in terms:
            if 0 in form:
                form, angle = form - ONE, -angle
            for place, there in (0, present.get(form)), (2, present.get(form ^ shift)):
                if there is not None:
                    scores[place] += 1 if there + angle & MASK else 2
                    scores[place + 1] += 1 if there - angle & MASK else 2
        anchor = (ZERO, ONE, shift, shift | ONE)[scores.index(max(scores))]
        return [(form ^ anchor, angle) for form, angle in terms] if anchor else terms

    def _replace(self, variable: int, value: Form, memo: dict[int, Form]) -> set[int]:
        """Substitutes everywhere, and returns the variables whose terms or wires have changed."""
        forms, terms = self.forms, self.phase.terms
        moved = [(form, terms.pop(form)) for form in self._terms_with[variable] if form in terms]
        self._terms_with[variable] = []
        touched: set[int] = set()
        for form, angle in moved:
            forms.effort.spend(3 + (len(form) + len(value)) // 8)
            touched |= forms.paths_in(form)
            self.turn(forms.replaced(form, variable, value, memo), angle)
        for wire in self._holders(variable):
            held = self.wires[wire]
            self.flip(wire, held ^ forms.replaced(held, variable, value, memo))
            touched |= forms.paths_in(held)
        return touched | forms.paths_in(value)
