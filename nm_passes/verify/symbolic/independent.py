"""Forms whose atoms are linearly independent as functions, so that equal functions are equal forms.

Simulation suggests that a new product is an XOR of earlier atoms, and only a proof makes it so.
"""

from random import Random

from nm_passes.logic import Assignment, Effort, OutOfSteps, Reasoner, simulate
from nm_passes.verify.examiner import wires_of
from nm_passes.verify.symbolic.forms import Form, Forms

_PATTERNS = 4096
_MOST_ATOMS = 20_000
_PROOF_SHARE = 8


class IndependentForms(Forms):
    def __init__(self, effort: Effort) -> None:
        super().__init__(effort)
        self._reasoner = Reasoner(self.graph, effort)
        self._random = Random(0)
        self._count = _PATTERNS
        self._values = {0: (1 << _PATTERNS) - 1}
        self._rows: dict[int, tuple[int, int]] = {}
        """In echelon form, by highest bit: a value, and the set of atoms whose XOR has it."""
        self._admit(0)

    def input(self, wire: int) -> Form:
        form = super().input(wire)
        self._draw(max(form))
        return form

    def new_majority(self, p: Form, q: Form, r: Form, beside: Form) -> Form:
        form = super().new_majority(p, q, r, beside)
        atom = max(form)
        for variable in sorted(self.paths_in(form)):
            self._draw(variable)
        if len(self._values) > _MOST_ATOMS:
            raise OutOfSteps
        a, b, c = map(self._value, self.definitions[atom] or ())
        self._values[atom] = a & b | c & (a | b)
        while relation := self._admit(atom):
            if not self.paths_in(relation) <= self.paths_in(frozenset((atom,))):
                break
            literal = self.literal(relation)
            try:
                with self.effort.at_most(self.effort.left / _PROOF_SHARE):
                    apart = self._reasoner.witness(literal)
            except OutOfSteps:
                break
            if apart is None:
                del self._values[atom]
                return form ^ relation
            self._learn(apart)
        return form

    def _draw(self, variable: int) -> None:
        if variable not in self._values:
            draw, quarter = self._random.getrandbits, _PATTERNS // 4
            rare = draw(2 * quarter) & draw(2 * quarter) & draw(2 * quarter)
            fair = draw(self._count - 2 * quarter)
            self._values[variable] = fair << 2 * quarter | rare ^ ((1 << quarter) - 1)
            self._admit(variable)

    def _value(self, form: Form) -> int:
        value = 0
        for atom in form:
            value ^= self._values[atom]
        return value

    def _admit(self, atom: int) -> Form | None:
        """Adds an atom's row, or returns a form with it that is 0 in every pattern."""
        value, atoms, steps = self._values[atom], 1 << atom, 0
        while row := self._rows.get(value.bit_length()):
            value, atoms, steps = value ^ row[0], atoms ^ row[1], steps + 1
        self.effort.spend(10 + steps // 2)
        if not value:
            return frozenset(wires_of(atoms))
        self._rows[value.bit_length()] = value, atoms
        return None

    def _learn(self, assignment: Assignment) -> None:
        """Adds one pattern, as the lowest bit so that each row keeps its place."""
        atoms = list(self._values)
        literals = [self._literals.get(atom) or self.literal(frozenset((atom,))) for atom in atoms]
        self.effort.spend(4 * len(atoms))
        bits = simulate(self.graph, literals, dict.fromkeys(assignment, 1), 1)
        true = 0
        for atom, bit in zip(atoms, bits, strict=True):
            self._values[atom] = self._values[atom] << 1 | bit
            true |= bit << atom
        self._count += 1
        self._rows = {
            top + 1: (value << 1 | (members & true).bit_count() & 1, members)
            for top, (value, members) in self._rows.items()
        }
