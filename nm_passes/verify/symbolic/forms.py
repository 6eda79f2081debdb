"""Boolean functions as XORs of atoms, so that compute and uncompute cancel by set difference.

An atom is the constant 1, a variable, or the majority of three earlier forms. Every product over
the same `{a, b, a ^ b}` is one atom plus a linear part, however it was asked for.
"""

from collections.abc import Callable, Iterable
from zlib import crc32

from nm_passes.logic import FALSE, TRUE, Effort, Function, Graph, OutOfSteps

Form = frozenset[int]
ZERO: Form = frozenset()
ONE: Form = frozenset({0})

_SHORT = 3
_MOST_HELD = 8_000_000
_ATOM_OVERHEAD = 12


class Forms:
    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self.definitions: list[tuple[Form, Form, Form] | None] = [None]
        """By atom: the operands of a majority."""
        self.summed: set[int] = set()
        """The path variables, and the atoms that are built from them."""
        self.hidden: set[int] = set()
        """The path variables that some product is built from."""
        self.graph = Graph(effort)
        self._paths: dict[int, Form] = {}
        self._majorities: dict[frozenset[Form], Form] = {}
        self._names: dict[Form, int] = {}
        self._named: dict[int, Form] = {}
        self._inputs: dict[int, Form] = {}
        self._literals = {0: TRUE}
        self._held = 0
        self._sample, self._sampled = {0}, 1

    def input(self, wire: int) -> Form:
        """A wire's value on entry."""
        if wire not in self._inputs:
            self.effort.spend(4)
            self._inputs[wire] = frozenset((len(self.definitions),))
            self.definitions.append(None)
        return self._inputs[wire]

    def path_variable(self) -> int:
        self.hold(2)
        atom = len(self.definitions)
        self.definitions.append(None)
        self.summed.add(atom)
        return atom

    def paths_in(self, form: Form) -> Form:
        """The path variables that a form is built from."""
        found = form & self.summed
        if self._paths and not self._paths.keys().isdisjoint(found):
            inner = [self._paths.get(atom) or (atom,) for atom in found]
            self.effort.spend(1 + sum(map(len, inner)) // 32)
            return ZERO.union(*inner)
        return found

    def hidden_paths_in(self, form: Form) -> Form:
        """The path variables that are inside a form's products."""
        if not self._paths:
            return ZERO
        return self.paths_in(frozenset([atom for atom in form if atom in self._paths]))

    def product(self, u: Form, v: Form, onto: Form = ZERO) -> Form:
        """`onto` XOR (`u` AND `v`)."""
        result = onto
        if 0 in u:
            u, result = u - ONE, result ^ v
        if 0 in v:
            v, result = v - ONE, result ^ u
        if not u or not v:
            return result
        if u == v:
            return result ^ u
        # With disjoint parts, (p + q)(p + r) is p plus the majority of p, q and r.
        p = u & v
        q, r, result = (u - p, v - p, result ^ p) if p else (u, v, result)
        key = frozenset((p, q, r))
        majority = self._majorities.get(key)
        if majority is None:
            majority = self._majorities[key] = self.new_majority(p, q, r, result)
        return result ^ majority

    def majority(self, a: Form, b: Form, c: Form, onto: Form = ZERO) -> Form:
        return self.product(a ^ b, a ^ c, onto ^ a)

    def conjunction(self, factors: Iterable[Form]) -> Form:
        result = ONE
        for factor in factors:
            result = factor if result is ONE else self.product(result, factor)
        return result

    def replaced(self, form: Form, variable: int, value: Form, memo: dict[int, Form]) -> Form:
        """A form with a path variable replaced. One `memo` serves one replacement."""
        if variable not in self.hidden:
            return form - {variable} ^ value if variable in form else form
        memo[variable] = value
        for atom in self._cone(
            form, lambda a: a not in memo and variable in self._paths.get(a, ())
        ):
            a, b, c = (_through(part, memo) for part in self.definitions[atom] or ())
            self.effort.spend(10 + (len(a) + len(b) + len(c)) // 4)
            memo[atom] = self.majority(a, b, c)
        return _through(form, memo)

    def literal(self, form: Form, effort: Effort | None = None) -> int:
        """The same function in `graph`."""
        literals, graph, effort = self._literals, self.graph, effort or self.effort

        def parity(atoms: Form) -> int:
            # Variables enter the graph as they are first used, so growing XORs share their start.
            effort.spend(1 + len(atoms))
            for atom in sorted([atom for atom in atoms if atom not in literals]):
                literals[atom] = graph.input()
            return graph.parity(sorted([literals[atom] for atom in atoms]))

        for atom in self._cone(form, lambda atom: atom not in literals):
            if parts := self.definitions[atom]:
                literals[atom] = graph.majority(*map(parity, parts))
        return parity(form)

    def function(self, inputs: list[Form], outputs: list[Form], effort: Effort) -> Function:
        """Some forms in a graph of their own, with every variable but the inputs at 0."""
        graph, roots = Graph(effort), [self.literal(form, effort) for form in outputs]
        values = dict.fromkeys(self.graph.support(roots), FALSE)
        arguments = tuple(graph.input() for _ in inputs)
        values.update(zip([self.literal(form, effort) for form in inputs], arguments, strict=True))
        return Function(graph, arguments, tuple(self.graph.substitute(roots, values, graph)))

    def sample(self) -> set[int]:
        """The atoms that are 1 under one fixed, arbitrary choice of the variables."""
        ones = self._sample
        for atom in range(self._sampled, len(self.definitions)):
            parts = self.definitions[atom]
            votes = (
                sum([len(ones & part) & 1 for part in parts]) if parts else crc32(b"%d" % atom) % 5
            )
            if votes > 1:
                ones.add(atom)
        self._sampled = len(self.definitions)
        return ones

    def built_from(self, variables: Iterable[int]) -> set[int]:
        """Some variables, and every atom with one of them inside."""
        found = set(variables)
        for atom, parts in enumerate(self.definitions if found else ()):
            if parts and not all(map(found.isdisjoint, parts)):
                found.add(atom)
        return found

    def hold(self, atoms: int, passing: int = 0) -> None:
        """Counts memory that stays in use, and checks that some more would fit beside it."""
        self._held += atoms
        if self._held + passing > _MOST_HELD:
            raise OutOfSteps

    def shortened(self, form: Form, longest: float) -> Form:
        """The same function in at most `longest` atoms, if need be as a new atom that names it.

        Undoing the XORs that built a named form opens it again, so mirror images still cancel.
        """
        for atom in sorted(self._named.keys() & form if self._named else (), reverse=True):
            opened = form - {atom} ^ self._named[atom]
            form = opened if atom in form and len(opened) < len(form) else form
        if len(form) <= longest or not self.summed.isdisjoint(form):
            return form
        named = form - ONE
        if named not in self._names:
            self.hold(_ATOM_OVERHEAD + len(named))
            self._names[named] = len(self.definitions)
            self._named[len(self.definitions)] = named
            self.definitions.append((named, ZERO, ONE))
        return form & ONE | {self._names[named]}

    def new_majority(self, p: Form, q: Form, r: Form, beside: Form) -> Form:
        """The majority of three disjoint forms, which is about to be XORed with `beside`."""
        self.hold(_ATOM_OVERHEAD + len(p) + len(q) + len(r))
        atom, linear = len(self.definitions), ZERO
        # Negating one operand adds the other two. The choice that leaves the shortest result
        # keeps a chain of ORs as short as a chain of ANDs.
        parts = p, q, r
        if len(beside) > _SHORT or not beside.isdisjoint(q) or not beside.isdisjoint(r):
            linear, parts = min(
                (ZERO, parts),
                (q | r, (p | ONE, q, r)),
                (p | r, (p, q | ONE, r)),
                (p | q, (p, q, r | ONE)),
                key=lambda choice: len(beside ^ choice[0]),
            )
        self.definitions.append(parts)
        if not all(map(self.summed.isdisjoint, parts)):
            self._paths[atom] = self.paths_in(p | q | r)
            self.hold(len(self._paths[atom]))
            self.summed.add(atom)
            self.hidden |= self._paths[atom]
        return linear | {atom}

    def _cone(self, form: Form, wanted: Callable[[int], bool]) -> list[int]:
        found = set(filter(wanted, form))
        pending = list(found)
        while pending:
            for part in self.definitions[pending.pop()] or ():
                fresh = list(filter(wanted, part - found))
                found.update(fresh)
                pending += fresh
        return sorted(found)


def _through(form: Form, images: dict[int, Form]) -> Form:
    changed = [atom for atom in form if atom in images]
    form = form.difference(changed)
    for atom in changed:
        form ^= images[atom]
    return form
