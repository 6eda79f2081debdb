"""Whether a rewritten routine does what it did, with the prover asked only about what differs."""

from collections.abc import Callable, Hashable, Mapping

from msgspec.structs import replace

from nm_core import ir
from nm_core.diagnostics import diagnostic, phrase
from nm_core.ir.rewriting import relinked
from nm_core.ir.traversal import own_fields
from nm_core.pipeline.deferral import Deferral
from nm_core.verdicts import Verdict

Equivalent = Callable[[ir.Routine, ir.Routine], Verdict]

_MOST_DEFERRED = 200_000
_PROVED = Verdict(verdict="proved", tier="structural")


def compare(
    old: ir.Routine,
    new: ir.Routine,
    equal_callees: Mapping[ir.Routine, ir.Routine],
    equivalent: Equivalent,
) -> Verdict:
    """Judges `new` against `old` on every input. `equal_callees` gives the new for the old."""
    linked = relinked(old, equal_callees).body
    comparison = _Comparison(replace(new, width=max(old.width, new.width)), equivalent)
    if comparison.agree_in_parts(linked, new.body):
        return _PROVED
    # The common opening stays at first, so that a counterexample is an input of the routine.
    start, end = _common_ends(linked, new.body)
    before, after = linked[: len(linked) - end], new.body[: len(new.body) - end]
    verdict = comparison.whole(before, after)
    if verdict.verdict == "undecided" and start:
        middle = comparison.whole(before[start:], after[start:])
        return middle if middle.verdict == "proved" else verdict
    return verdict


class _Comparison:
    def __init__(self, routine: ir.Routine, equivalent: Equivalent) -> None:
        self._routine = routine
        self._equivalent = equivalent

    def agree_in_parts(self, old: ir.Body, new: ir.Body) -> bool:
        """Whether the two have the same outline, and are proved equal between its points."""
        start, end = _common_ends(old, new)
        old, new = old[start : len(old) - end], new[start : len(new) - end]
        (old_runs, old_points), (new_runs, new_points) = _outline(old), _outline(new)
        if list(map(_header, old_points)) != list(map(_header, new_points)):
            return False
        inner = [
            pair
            for a, b in zip(old_points, new_points, strict=True)
            for pair in zip(ir.blocks(a), ir.blocks(b), strict=True)
        ]
        return all(
            _same_body(a, b) or self.whole(a, b).verdict == "proved"
            for a, b in zip(old_runs, new_runs, strict=True)
        ) and all(
            self.agree_in_parts(a, b) or self.whole(a, b).verdict == "proved" for a, b in inner
        )

    def whole(self, old: ir.Body, new: ir.Body) -> Verdict:
        budgets = ir.budget_of(old), ir.budget_of(new)
        if all(budget.is_unitary for budget in budgets):
            return self._ask(old, new, 0)
        if max(budget.operations for budget in budgets) > _MOST_DEFERRED:
            return _undecided("too-dynamic")
        wires: dict[Hashable, int] = {}
        before, after = (Deferral(body, self._routine.width, wires) for body in (old, new))
        if before.events != after.events:
            return _undecided("other-events")
        verdict = self._ask(before.body, after.body, len(wires))
        example = verdict.counterexample
        if example and any(example.input[wire] == "1" for wire in before.discarded):
            return _undecided("after-reset")
        return verdict

    def _ask(self, old: ir.Body, new: ir.Body, extra: int) -> Verdict:
        routine = self._routine
        registers = routine.registers
        if extra and registers:
            registers += (ir.Register("outcomes", routine.width, extra),)
        width = routine.width + extra
        return self._equivalent(
            ir.Routine(f"new {routine.name}", width, new, registers),
            ir.Routine(f"old {routine.name}", width, old, registers),
        )


def _undecided(reason: str) -> Verdict:
    why = diagnostic("plugin.not-compared", reason=phrase(f"plugin.{reason}"))
    return Verdict(verdict="undecided", tier="symbolic", diagnostics=(why,))


def _outline(body: ir.Body) -> tuple[list[ir.Body], list[ir.Operation]]:
    """The runs of gates, and the other operations between them."""
    runs: list[list[ir.Operation]] = [[]]
    points = []
    for op in body:
        if type(op) is ir.Gate or type(op) is ir.Barrier:
            runs[-1].append(op)
        else:
            points.append(op)
            runs.append([])
    return list(map(tuple, runs)), points


def _common_ends(old: ir.Body, new: ir.Body) -> tuple[int, int]:
    """How many operations the two open with alike, and how many more they close with."""
    most = min(len(old), len(new))
    start = next((i for i in range(most) if not _same(old[i], new[i])), most)
    end = next((i for i in range(most - start) if not _same(old[~i], new[~i])), most - start)
    return start, end


def _header(op: ir.Operation) -> object:
    return type(op), own_fields(op)


def _same(a: ir.Operation, b: ir.Operation) -> bool:
    return a is b or (_header(a) == _header(b) and all(map(_same_body, *map(ir.blocks, (a, b)))))


def _same_body(a: ir.Body, b: ir.Body) -> bool:
    return a is b or (len(a) == len(b) and all(map(_same, a, b)))
