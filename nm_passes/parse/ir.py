"""IR from outside: a `.nmir` file, a caller's own module, or what a stranger's parser made.

Our front ends keep to the IR's rules and the profile's limits as they build. These have not.
"""

from nm_core import Context, Source
from nm_core.diagnostics import error, phrase
from nm_core.ir import Module
from nm_core.ir_text.parsing import parse_ir, require_well_formed
from nm_core.profiles import Profile


def parse_ir_file(source: Source, context: Context) -> Module:
    return _within_limits(parse_ir(source), context.options.profile)


def admit(module: Module, context: Context) -> Module:
    require_well_formed(module)
    return _within_limits(module, context.options.profile)


def _within_limits(module: Module, profile: Profile) -> Module:
    # Callees come first, so no budget is ever far past the limit.
    for routine in module.routines:
        for unit, size, limit in (
            ("wires", routine.width, profile.steps),
            ("bits", routine.bit_count, profile.steps),
            ("operations", routine.budget.operations, profile.gates),
        ):
            if size > limit:
                span = routine.span or next((op.span for op in routine.body), None)
                units = phrase(f"limit.{unit}")
                raise error("limit.routine", span, name=routine.name, limit=limit, units=units)
    return module
