"""How a routine uses oracles, summed on the tree so that nothing is expanded."""

from collections import Counter

from msgspec import Struct

from nm_core import ir

_Use = tuple[str, ir.Wires, frozenset[int], int]
"""An oracle's name, its wires, the controls on the call, and the number of branches around it."""


class OracleUses(Struct):
    calls: Counter[_Use]
    scratch: set[int]
    """The wires that some call needs at zero."""
    touched: set[int]
    """The targets of the gates outside oracles."""

    def are_kept_by(self, other: "OracleUses") -> bool:
        """Whether another routine makes the same calls, and leaves their scratch as alone."""
        return self.calls == other.calls and other.touched & self.scratch <= self.touched


def uses_of(main: ir.Routine) -> OracleUses:
    known: dict[ir.Routine, OracleUses] = {}
    for routine in ir.reachable([main]):
        if routine.contract:
            call = routine.name, tuple(range(routine.width)), frozenset[int](), 0
            known[routine] = OracleUses(Counter([call]), set(routine.contract.clean), set())
        else:
            known[routine] = _uses_in(routine.body, known)
    return known[main]


def _uses_in(body: ir.Body, known: dict[ir.Routine, OracleUses]) -> OracleUses:
    uses = OracleUses(Counter(), set(), set())
    pending = [(body, 1, frozenset[int](), 0)]
    while pending:
        block, times, controls, branches = pending.pop()
        for op in block:
            match op:
                case ir.Gate():
                    uses.touched.update(op.targets)
                case ir.Call():
                    inner, at = known[op.routine], op.wires.__getitem__
                    uses.scratch.update(map(at, inner.scratch))
                    uses.touched.update(map(at, inner.touched))
                    for (name, wires, own, depth), count in inner.calls.items():
                        under = controls.union(map(at, own))
                        call = name, tuple(map(at, wires)), under, branches + depth
                        uses.calls[call] += times * count
                case ir.Repeat():
                    pending.append((op.body, times * op.count, controls, branches))
                case ir.Controlled():
                    pending.append((op.body, times, controls.union(op.controls), branches))
                case ir.Within():
                    pending.append((op.compute, 2 * times, controls, branches))
                    pending.append((op.body, times, controls, branches))
                case _:
                    depth = branches + (type(op) is ir.If)
                    pending += [(inside, times, controls, depth) for inside in ir.blocks(op)]
    return uses
