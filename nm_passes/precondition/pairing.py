"""Decides Simon's promise: f(x) = f(y) exactly where y is x or x XOR s, for one s other than 0.

Inputs are integers whose bit i is input i. Nothing here gives out the s of a sound function.
"""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from nm_passes.logic import FALSE, Assignment, Effort, Function, OutOfSteps, Reasoner, values_at
from nm_passes.logic.simulation import exhaustion_steps, truth_tables
from nm_passes.precondition.collisions import possible_differences
from nm_passes.precondition.linear import ones_of

Method = Literal["table", "rank", "sat"]

_ALWAYS_TABLED = 12
_MOST_TABLED = 20


class Paired(Struct, frozen=True):
    method: Method
    table_digest: str | None = None
    """Of the value at every input, where the method has listed them."""


class Breach(Struct, frozen=True):
    """`alone`: no other input has the value of 0. Otherwise `partner` has it, and yet the two
    `inputs` are `apart`, though they differ by it, or `together`, though they do not."""

    kind: Literal["alone", "apart", "together"]
    partner: int = 0
    inputs: tuple[int, int] = (0, 0)


def decide_pairing(function: Function, effort: Effort) -> Paired | Breach:
    """Raises `OutOfSteps` if no method can tell."""
    width = len(function.inputs)
    if width <= _ALWAYS_TABLED:
        return by_table(function, effort)
    differences = None
    with suppress(OutOfSteps), effort.at_most(effort.left / 2):
        differences = possible_differences(function, effort)
    if width > _MOST_TABLED:
        return by_search(function, differences, effort)
    table_steps = exhaustion_steps(len(function.graph.nodes), width) + (2 << width)
    with suppress(OutOfSteps), effort.at_most(min(table_steps, effort.left) / 4):
        return by_search(function, differences, effort)
    return by_table(function, effort)


def shares_value_with_zero(function: Function, point: int) -> bool:
    return _value(function, point) == _value(function, 0)


def by_table(function: Function, effort: Effort) -> Paired | Breach:
    width, values = len(function.inputs), list[str]()
    effort.spend(2 << width)
    blocks = list(truth_tables(function.graph, function.outputs, function.inputs, effort))
    rows = (1 << width) // len(blocks)
    for _, tables in blocks:
        values += map("".join, zip(*(f"{table:0{rows}b}"[::-1] for table in tables), strict=True))
    try:
        partner = values.index(values[0], 1)
    except ValueError:
        return Breach("alone")
    first: dict[str, int] = {}
    for x, value in enumerate(values):
        if values[x ^ partner] != value:
            return Breach("apart", partner, (x, x ^ partner))
        if (y := first.setdefault(value, x)) != x and y != x ^ partner:
            return Breach("together", partner, (y, x))
    return Paired("table", "sha256:" + hashlib.sha256("".join(values).encode()).hexdigest())


def by_search(
    function: Function, differences: Sequence[int] | None, effort: Effort
) -> Paired | Breach:
    """`differences` spans x XOR y wherever f(x) = f(y). `None` stands for the whole space."""
    search = _Search(function, differences, effort)
    settled = differences is not None and len(differences) == 1
    partner = differences[0] if differences and settled else search.partner_of_zero()
    if partner is None or not shares_value_with_zero(function, partner):
        return Breach("alone")
    changes = search.changes(search.constant(partner))
    if (found := search.reasoner.witness(*changes)) is not None:
        x = search.read(function.inputs, found)
        return Breach("apart", partner, (x, x ^ partner))
    if not settled and (inputs := search.other_pair(partner)):
        return Breach("together", partner, inputs)
    return Paired("rank" if settled and not any(changes) else "sat")


def _value(function: Function, point: int) -> list[int]:
    chosen = frozenset(function.inputs[place] for place in ones_of(point))
    return values_at(function.graph, function.outputs, chosen)


class _Search:
    """`shift` is a word of new variables that ranges over the possible differences."""

    def __init__(self, function: Function, basis: Sequence[int] | None, effort: Effort) -> None:
        self.function, self.graph, self.effort = function, function.graph, effort
        self.reasoner = Reasoner(self.graph, effort)
        self.shift = [self.graph.input() if basis is None else FALSE for _ in function.inputs]
        for vector in basis or ():
            effort.spend(2 * vector.bit_count())
            taken = self.graph.input()
            for place in ones_of(vector):
                self.shift[place] = self.graph.xor(self.shift[place], taken)

    def partner_of_zero(self) -> int | None:
        graph = self.graph
        moved = graph.any(map(graph.xor, self._at(self.shift), _value(self.function, 0)))
        found = self.reasoner.witness(graph.and_(moved ^ 1, graph.any(self.shift)))
        return None if found is None else self.read(self.shift, found)

    def other_pair(self, partner: int) -> tuple[int, int] | None:
        graph = self.graph
        is_other = graph.any(map(graph.xor, self.shift, self.constant(partner)))
        same = graph.any(self.changes(self.shift)) ^ 1
        found = self.reasoner.witness(graph.all([graph.any(self.shift), is_other, same]))
        if found is None:
            return None
        x = self.read(self.function.inputs, found)
        return x, x ^ self.read(self.shift, found)

    def changes(self, shift: Sequence[int]) -> list[int]:
        """The bits of f(x) XOR f(x XOR shift)."""
        shifted = self._at(list(map(self.graph.xor, self.function.inputs, shift)))
        return list(map(self.graph.xor, self.function.outputs, shifted))

    def constant(self, point: int) -> list[int]:
        return [point >> place & 1 for place in range(len(self.shift))]

    def read(self, word: Sequence[int], found: Assignment) -> int:
        return sum(bit << place for place, bit in enumerate(values_at(self.graph, word, found)))

    def _at(self, word: Sequence[int]) -> list[int]:
        self.effort.spend(2 * len(self.graph.nodes))
        return self.function.on(self.graph, word)
