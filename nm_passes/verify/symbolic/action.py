"""What a circuit does to every basis state at once, and whether that meets a contract."""

import cmath
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from nm_core.ir import Contract
from nm_core.verdicts import Terms
from nm_passes.logic import (
    FALSE,
    Assignment,
    OutOfSteps,
    Reasoner,
    values_at,
)
from nm_passes.verify.examiner import Outcome, mask_of
from nm_passes.verify.results import Established
from nm_passes.verify.symbolic.angles import HALF, MASK, QUARTER, noise_in, radians, units_of
from nm_passes.verify.symbolic.forms import ONE, ZERO, Form, Forms
from nm_passes.verify.symbolic.phases import Phase, as_products, by_columns
from nm_passes.verify.symbolic.rewriting import Rewriting

_REWRITING_STEPS_PER_TERM = 300


class Suspect(Exception):
    """The contract seems to fail on these inputs, in which bit i is wire i."""

    def __init__(self, *inputs: int) -> None:
        self.inputs = inputs


class Shape(Struct, frozen=True):
    """A function, as forms of one algebra."""

    forms: Forms
    outputs: tuple[Form, ...]


class Action(Struct, frozen=True):
    """A circuit takes `start` to `end` and adds `phase`, to within `error` in operator norm."""

    forms: Forms
    reasoner: Reasoner
    start: list[Form]
    end: list[Form]
    phase: Phase
    error: float
    has_loose_angles: bool

    def establish(self, contract: Contract, terms: Terms) -> Established:
        """Raises `Suspect`, or `OutOfSteps` if it cannot tell. Callers judge the error bound."""
        judged_apart = {*contract.outputs, *contract.clean}
        changes = [before ^ after for before, after in zip(self.start, self.end, strict=True)]
        self._require_zero([changes[wire] for wire in contract.clean])
        self._require_zero([form for wire, form in enumerate(changes) if wire not in judged_apart])
        values = [changes[wire] for wire in contract.outputs]
        self._require_inputs_alone(values, contract)

        constant, sign, neglected = self._as_sign(terms.tolerance, contract.kind == "phase")
        if sign and values_at(self.forms.graph, [self.forms.literal(sign)], frozenset())[0]:
            constant, sign = constant + HALF, sign ^ ONE
        if contract.kind == "xor":
            self._require_zero([sign])
        else:
            self._require_inputs_alone([sign], contract)
            if (constant + QUARTER) & HALF and not terms.up_to_global_phase:
                constant, sign = constant + HALF, sign ^ ONE
            values = [sign]
        error = self.error + neglected + (0 if terms.up_to_global_phase else abs(radians(constant)))
        forms, inputs = self.forms, [self.start[wire] for wire in contract.inputs]
        return Established(
            "symbolic",
            lambda effort: forms.function(inputs, values, effort),
            error_bound=error,
            shape=Shape(forms, tuple(values)),
        )

    def run(self, state: int) -> Outcome:
        """What one basis input becomes, for when plain simulation does not fit."""
        literal = self.forms.literal
        roots = [*map(literal, self.end), *map(literal, self.phase.terms)]
        ones = [literal(form) for wire, form in enumerate(self.start) if state >> wire & 1]
        self.forms.effort.spend(len(self.forms.graph.nodes))
        bits = values_at(self.forms.graph, roots, frozenset(ones))
        counted = zip(self.phase.terms.values(), bits[len(self.end) :], strict=True)
        angle = self.phase.constant + sum(angle for angle, bit in counted if bit)
        final = mask_of(wire for wire in range(len(self.end)) if bits[wire])
        return Outcome(final, cmath.exp(1j * radians(angle)), noise=self.error)

    def _suspect(self, *assignments: Assignment) -> Suspect:
        return Suspect(*[state_of(self.forms, self.start, ones) for ones in assignments])

    def _require_zero(self, forms: Iterable[Form]) -> None:
        self._require_false([self.forms.literal(form) for form in forms if form])

    def _require_false(self, literals: list[int]) -> None:
        if (witness := self.reasoner.witness(*literals)) is not None:
            raise self._suspect(witness)

    def _require_inputs_alone(self, values: list[Form], contract: Contract) -> None:
        inputs, literal, graph = set(contract.inputs), self.forms.literal, self.forms.graph
        others = [form for wire, form in enumerate(self.start) if form and wire not in inputs]
        foreign = self.forms.built_from(map(max, others))
        doubtful = [literal(form) for form in values if not foreign.isdisjoint(form)]
        if doubtful:
            plain = graph.substitute(doubtful, dict.fromkeys(map(literal, others), FALSE))
            self._require_false(list(map(graph.xor, doubtful, plain)))

    def _as_sign(self, tolerance: float, may_mark: bool) -> tuple[int, Form, float]:
        """The phase as a constant plus pi times a form, and the radians that this leaves out."""
        effort, slack = self.forms.effort, units_of(min(tolerance / 100, 1e-8))
        phase, neglected = _without_noise(self.phase, slack)
        readings = [(phase, slack, neglected)]
        if not self.has_loose_angles and any(noise_in(a, slack) for a in self.phase.terms.values()):
            # Among round angles, what looks like noise is more likely meant.
            readings.insert(0, (self.phase, 0, 0.0))
        phase, _, neglected = readings[0]
        # A true mark stays whole this way, where rewriting would take it to pieces.
        products = self._as_products(phase) if may_mark else phase
        if any(angle != HALF for angle in products.terms.values()):
            for reading, slack, left_out in readings:
                with suppress(OutOfSteps), effort.at_most(self._rewriting_steps(reading)):
                    constant, sign, rest = self._rewritten(reading, slack, tolerance)
                    return constant, sign, left_out + rest
            products = products if may_mark else self._as_products(phase)
        found = by_columns(products, self.forms, self._constant_digit)
        assert found is not None
        return *found, neglected

    def _as_products(self, phase: Phase) -> Phase:
        with suppress(OutOfSteps), self.forms.effort.at_most(self._rewriting_steps(phase)):
            return as_products(phase, self.forms)
        return phase

    def _rewriting_steps(self, phase: Phase) -> float:
        return min(
            20_000 + _REWRITING_STEPS_PER_TERM * len(phase.terms), self.forms.effort.left / 2
        )

    def _rewritten(self, phase: Phase, slack: int, tolerance: float) -> tuple[int, Form, float]:
        result = Rewriting(phase, self.forms, slack)
        sizes = [abs(radians(2 * angle)) / 2 for _, angle in result.leftover]
        if sum(sizes) > tolerance:
            # With just the variables of a shortest product at 1, no other product hides it.
            large = [
                m for (m, _), size in zip(result.leftover, sizes, strict=True) if size > tolerance
            ]
            shortest = sorted(large or [m for m, _ in result.leftover], key=len)[:3]
            raise self._suspect(*[frozenset(map(self.forms.literal, m)) for m in shortest])
        sign = result.sign
        for monomial, angle in result.leftover:
            if (angle + QUARTER) & HALF:
                sign ^= self.forms.conjunction(monomial)
        return result.constant, sign, sum(sizes) + radians(result.neglected)

    def _constant_digit(self, digit: Form) -> Form:
        literal = self.forms.literal(digit)
        at_zero = self.reasoner.samples.value(literal) & 1
        self._require_false([literal ^ at_zero])
        return ONE if at_zero else ZERO


def state_of(forms: Forms, start: list[Form], ones: Assignment) -> int:
    """An assignment as a basis input."""
    return mask_of(wire for wire, form in enumerate(start) if form and forms.literal(form) in ones)


def _without_noise(phase: Phase, slack: int) -> tuple[Phase, float]:
    """Rounds each angle that is nearly round, but for single powers of two, which are no noise."""
    tidy, neglected = Phase(constant=phase.constant), 0
    for form, angle in phase.terms.items():
        noise = noise_in(angle, slack)
        if noise.bit_count() == 1:
            noise = 0
        neglected += abs(noise)
        tidy.add(form, angle - noise & MASK)
    return tidy, radians(neglected)
