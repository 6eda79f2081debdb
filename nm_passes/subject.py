"""Which routine of a program a tool is asked about."""

from nm_core import Program
from nm_core.diagnostics import error, suggestion
from nm_core.ir import Module, Routine

_MOST_LISTED = 8


def built_module(program: Program) -> Module:
    """The module, even if an oracle in it is wrong: that is when one most wants to look."""
    module: Module = program.facts["module"] if "proofs" in program.facts else program.module
    return module


def find_routine(module: Module, name: str | None = None) -> Routine:
    """The routine or test of a name. The default is `main` or, failing that, the largest."""
    if name is None:
        if module.main and (module.main.routine.width or not module.roots):
            return module.main.routine
        if not module.routines:
            raise error("tool.nothing-concrete")
        candidates = module.oracles or module.roots or module.routines
        return max(candidates, key=lambda routine: routine.budget.operations)
    exact = [r for r in module.routines if r.name.replace(" ", "") == name.replace(" ", "")]
    found = exact or [r for r in module.routines if r.origin and r.origin.name == name]
    if not found:
        close = suggestion(name, (routine.name for routine in module.routines))
        raise error("tool.unknown-routine", name=name, suggestion=close)
    if len(found) > 1:
        known = ", ".join(f"`{routine.name}`" for routine in found[:_MOST_LISTED])
        raise error("tool.ambiguous-routine", name=name, known=known)
    return found[0]
