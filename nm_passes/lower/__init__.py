"""The lower stage: from the module to a circuit of one target's gates, exact in global phase.

The circuit is a module of gates, measurements, resets, barriers, assertions, calls, repeats and
branches. It has no modifiers, and no qubits beyond those of the source.
"""

from msgspec.structs import replace

from nm_core import Target
from nm_core.ir import Module
from nm_passes.lower.synthesis import Synthesiser
from nm_passes.lower.variants import lower_routine


def lower(module: Module, target: Target) -> Module:
    if module.main is None:
        return Module(module.name)
    if target.simplify:
        from nm_passes.lower.simplifying import lower_and_simplify

        routine, oracles = lower_and_simplify(module.main.routine, target)
        return Module(module.name, replace(module.main, routine=routine), roots=oracles)
    routine = lower_routine(module.main.routine, Synthesiser(target))
    return Module(module.name, replace(module.main, routine=routine))
