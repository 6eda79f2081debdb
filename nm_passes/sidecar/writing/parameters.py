"""Whether a listing's angles follow its parameters, as the source's do."""

from msgspec.structs import replace

from nm_core import CompileError, Context, Program
from nm_passes.monomorphize.interface import build_module
from nm_passes.sidecar.format.angles import ScalarReference
from nm_passes.sidecar.format.listing import MOST_STATEMENTS, Listing
from nm_passes.sidecar.reading.rebuilding import rebuilt_entry
from nm_passes.sidecar.writing.expansion import Expansion
from nm_passes.sidecar.writing.tracing import Tracer

_NUDGE = 0.1875


def follows_parameters(program: Program, listing: Listing, tracer: Tracer) -> bool:
    """Builds the source again with every parameter moved, and compares.

    No tree can say `sin(theta)`, so its value stands in the listing. If `theta` were reprinted as
    a `param`, overriding it would move some angles and leave others.
    """
    scalars = dict(tracer.scalars)
    moved: dict[str, list[float] | float] = {}
    for name, _ in program.module.parameters:
        elements = [ScalarReference("param", alias) for alias in tracer.vectors.get(name, [name])]
        if all(element in scalars for element in elements):
            scalars.update({element: scalars[element] + _NUDGE for element in elements})
            values = [scalars[element] for element in elements]
            moved[name] = values if name in tracer.vectors else values[0]
    context = Context(
        replace(program.options, params={**program.options.params, **moved}), program.registry
    )
    try:
        main = build_module(program.facts["syntax"], context).main
        if context.log.has_errors or not main or main.routine.budget.operations > MOST_STATEMENTS:
            return False
        expected = Expansion(main.routine, Tracer([]), ()).statements
        theirs = rebuilt_entry(replace(listing, statements=tuple(expected)), {})
        return rebuilt_entry(listing, scalars).routine.body == theirs.routine.body
    except CompileError:
        return False
