"""Lowering for a hardware basis, with a round of simplification at each level of gates."""

from functools import partial

from msgspec.structs import replace

from nm_core import Target
from nm_core.exporting.inlining import inline
from nm_core.exporting.sizes import check_size
from nm_core.gates import GATES
from nm_core.ir import Call, Entry, Module, Routine, map_routines
from nm_passes.lower.peephole import simplify
from nm_passes.lower.synthesis import Synthesiser
from nm_passes.lower.variants import lower_routine

_EVERY_GATE = Target(name="", gates=dict.fromkeys(GATES))
_ONE_QUBIT = {name: 0 for name, gate in GATES.items() if gate.targets == 1}


def lower_and_simplify(main: Routine, target: Target) -> tuple[Routine, tuple[Routine, ...]]:
    """`main` without calls, and each oracle as it went into it."""
    main = lower_routine(main, Synthesiser(_EVERY_GATE))
    partway = replace(target, gates={**_ONE_QUBIT, **target.gates})
    for level, synthesiser in (
        (_EVERY_GATE, Synthesiser(target, keep_one_qubit=True)),
        (partway, Synthesiser(target)),
    ):
        check_size(main, parts=partial(synthesiser.count, width=main.width))
        main = lower_routine(_simplified(main, level), synthesiser)
    main = _simplified(main, target)
    if oracles := tuple(Module(roots=(main,)).oracles):
        main = replace(main, body=simplify(inline(main.body), target))
    return main, oracles


def _simplified(main: Routine, level: Target) -> Routine:
    """Oracles stay whole, as each is to be proved again. Every other call is opened."""

    def is_oracle(op: object) -> bool:
        return type(op) is Call and op.routine.contract is not None

    module = map_routines(
        Module(main=Entry("", main)),
        lambda routine: (
            simplify(inline(routine.body, keep=is_oracle), level)
            if routine.contract or routine.name == main.name
            else routine.body
        ),
    )
    assert module.main is not None
    return module.main.routine
