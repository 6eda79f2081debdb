"""Short forms of angles, gates, qubits and classical expressions, for people to read."""

import cmath
import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby

from nm_core.gates import spelling
from nm_core.ir import Apply, Bit, Const, Expr, Gate, Routine, Value
from nm_core.semantics.operators import count_key

_FINEST_FRACTION = 3 * 1024


def angle_label(angle: float) -> str:
    steps = round(angle / math.pi * _FINEST_FRACTION) if abs(angle) < 64 else 0
    if not steps or not math.isclose(steps * math.pi / _FINEST_FRACTION, angle, rel_tol=1e-12):
        return f"{angle + 0.0:.4g}"
    common = math.gcd(steps, _FINEST_FRACTION)
    above, below = steps // common, _FINEST_FRACTION // common
    return {1: "", -1: "-"}.get(above, str(above)) + "π" + f"/{below}" * (below > 1)


def gate_label(name: str, angles: tuple[float, ...]) -> str:
    name = name.replace("dg", "†")
    return f"{name}({', '.join(map(angle_label, angles))})" if angles else name


def wires_label(routine: Routine, wires: Iterable[int]) -> str:
    """Some wires by register, as in `q[0], w[3..7]`."""
    chosen, labels = sorted(set(wires)), []
    for register in routine.registers:
        low, high = (bisect_left(chosen, register.start + offset) for offset in (0, register.size))
        places = (wire - register.start for wire in chosen[low:high])
        for _, pairs in groupby(enumerate(places), lambda pair: pair[1] - pair[0]):
            run = [place for _, place in pairs]
            index = f"[{run[0]}..{run[-1]}]" if run[1:] else f"[{run[0]}]"
            labels.append(register.name + index * (len(run) < register.size))
    return ", ".join(labels)


def expression_text(expr: Expr) -> str:
    """An expression in which bit i is `mi`."""
    if isinstance(expr, Bit):
        return f"m{expr.index}"
    if isinstance(expr, Const):
        return value_text(expr.value)
    if not isinstance(expr, Apply):
        return "rows"
    if expr.operator[0].isalpha():
        operands = ", ".join(map(expression_text, expr.operands))
        return f"[{operands}]" if expr.operator == "bits" else f"{expr.operator}({operands})"
    parts = [_operand_text(operand) for operand in expr.operands]
    return f" {expr.operator} ".join(parts) if len(parts) > 1 else expr.operator + parts[0]


def _operand_text(expr: Expr) -> str:
    is_infix = isinstance(expr, Apply) and not expr.operator[0].isalpha() and expr.operator != "!"
    return f"({expression_text(expr)})" if is_infix else expression_text(expr)


def value_text(value: Value) -> str:
    """A classical value as N/M would write it."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(value_text, value))}]"
    return f'"{value}"' if isinstance(value, str) else count_key(value)


def phase_label(phase: complex) -> str:
    for name, unit in ("+1", 1), ("-1", -1), ("+i", 1j), ("-i", -1j):
        if abs(phase - unit) < 1e-12:
            return name
    return f"exp(i·{angle_label(cmath.phase(phase))})"


def gate_text(routine: Routine, gates: Sequence[Gate]) -> str:
    """The gates of one statement, with a routine's names for their qubits."""
    first = gates[0]
    operands = zip(*(gate.controls + gate.targets for gate in gates), strict=True)
    if len(first.controls) > 2:
        controls = wires_label(routine, (wire for gate in gates for wire in gate.controls))
        name = f"ctrl({controls}) @ {first.name}"
        operands = zip(*(gate.targets for gate in gates), strict=True)
    else:
        name = spelling(first.name, len(first.controls))
    parts = [*(wires_label(routine, wires) for wires in operands), *map(angle_label, first.angles)]
    return f"{name}({', '.join(parts)})"
