"""No qubit may be two operands of one operation."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from nm_core import CompileError
from nm_core.diagnostics import diagnostic, phrase
from nm_passes.monomorphize.state.frame import Frame
from nm_passes.monomorphize.state.values import Qubits
from nm_passes.parse.nm import syntax

Operand = tuple[Qubits, syntax.Node]


def check_disjoint(frame: Frame, operands: Sequence[Operand], first_resource: int = -1) -> None:
    """Operands from `first_resource` on are an oracle's scratch, which has its own diagnostic."""
    if len(operands) < 2:
        return
    order = sorted(range(len(operands)), key=lambda place: operands[place][0].start)
    for lower, upper in pairwise(order):
        shared = operands[upper][0].start
        if shared in operands[lower][0].wires:
            first, second = sorted((lower, upper))
            key = "adapter.clean-aliased" if 0 <= first_resource <= second else "oracle.overlap"
            span, qubit = frame.span(operands[second][1]), qubit_name(frame, shared)
            other = phrase("oracle.other-use", qubit=qubit), frame.span(operands[first][1])
            found = [diagnostic(key, span, qubit=qubit).also(*other)]
            if key == "oracle.overlap" and operands[second][0].kind == "MinusAncilla":
                found.append(diagnostic("adapter.carrier-misused", span))
            raise CompileError(*found)


def qubit_name(frame: Frame, wire: int) -> str:
    register = frame.registers[bisect_right(frame.registers, wire, key=attrgetter("start")) - 1]
    return f"{register.name}[{wire - register.start}]"
