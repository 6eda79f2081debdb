"""The pass framework, and the IR as text."""

from measuring import Growth, Refusal

import nm_core as nm
from nm_core import ir


def chain_text(routines):
    calls = (f"routine r{n + 1} wires(1) {{\ncall r{n} 0\nT 0\n}}\n" for n in range(routines))
    return f"routine r0 wires(1) {{\nH 0\n}}\n{''.join(calls)}entry main r{routines}\n"


def round_trip(routines, _):
    text = chain_text(routines)
    return lambda: nm.format_ir(nm.parse_ir(text))


@nm.compiler_pass(rewrites="module")
def phases_for_t(module):
    def change(op):
        is_t = isinstance(op, ir.Gate) and op.name == "T"
        return [ir.Gate("S", op.targets), ir.Gate("Tdg", op.targets)] if is_t else None

    return ir.map_operations(module, change)


def checked_rewrite(routines, _):
    module = nm.parse_ir(chain_text(routines))
    return lambda: nm.compile(module, add_passes=[phases_for_t], verify_each=True)


GROWTH = [
    Growth("Read and print IR: routines in a chain of calls", 2_000, round_trip),
    Growth("A pass that rewrites each routine, with `verify_each`: routines", 300, checked_rewrite),
]

REFUSALS = [
    Refusal(
        "IR that repeats a gate 10^15 times",
        "run long.nmir",
        lambda: {"long.nmir": f"routine r wires(1) {{\nrepeat {10**15} {{\nT 0\n}}\n}}\n"},
        "NM-LIMIT-006",
    )
]
