"""Gates under many controls, at a cost that is linear in their number.

Most rest on Khattar and Gidney's conditionally clean ancillas: wherever a controlled gate acts,
its controls are all 1, so some of them can serve as workspace for the others.
"""

import math
from collections.abc import Callable, Sequence

from nm_core.ir import Gate, Wires
from nm_passes.lower.toffoli import Toffoli, flip, on, undone

_Rung = tuple[int, int, int]
"""Two wires, and the wire that is to hold their AND."""


def by_toggling(
    controls: Wires, toggled: int, core: Callable[[Wires], Gate], paired: Toffoli, left: int = 1
) -> list[Gate]:
    """X, the inverse of `core`, X and `core`, where all the controls are 1. X is on `toggled`.

    The first two controls make the X, without which `core` meets its inverse. `core` is given
    `left` wires whose AND is that of the other controls. `paired` writes each Toffoli.
    """
    rungs, rest = _conjunction(controls)
    if left == 2:
        rest = rungs.pop()[:2]
    ladder = [gate for rung in rungs for gate in _fill(rung, paired)]
    attempt = [*ladder, core(rest), *undone(ladder)]
    toggle = paired(controls[0], controls[1], toggled)
    return [*toggle, *undone(attempt), *undone(toggle), *attempt]


def _conjunction(controls: Wires) -> tuple[list[_Rung], Wires]:
    """Rungs that put the AND of all but two controls on one wire, provided those two are 1.

    Each pair is workspace for the next: one wire for that pair's AND, and one for the AND of all
    that follows.
    """
    starts = range(0, len(controls) - 3, 2)
    rungs = [(controls[i + 2], controls[i + 3], controls[i + 1]) for i in starts]
    levels = [controls[i : i + 2] for i in starts]
    result = controls[-1] if len(controls) % 2 else levels.pop()[1]
    for overall, own in reversed(levels):
        rungs.append((own, result, overall))
        result = overall
    return rungs, (result,)


def _fill(rung: _Rung, paired: Toffoli) -> list[Gate]:
    """Puts an AND on a wire that is 1."""
    return [flip(rung[2]), *paired(*rung)]


def toggling_chain(controls: Wires, borrowed: Wires, paired: Toffoli) -> list[Gate]:
    """Toggles borrowed qubit i where the first i + 2 controls are 1, after Barenco and others.

    Each is toggled under the one before, both before and after that one's own turn.
    """
    rungs = [paired(borrowed[i - 1], controls[i + 1], borrowed[i]) for i in range(1, len(borrowed))]
    falling = [gate for rung in reversed(rungs) for gate in rung]
    return [*falling, *paired(controls[0], controls[1], borrowed[0]), *undone(falling)]


def phase_by_counting(wires: Wires, angle: float, paired: Toffoli) -> list[Gate]:
    """A phase where all the wires are 1, with none to borrow.

    Most of them form a counter. A phase in proportion to its value grows by one step when it is
    incremented, except from all ones, where it falls by all the other steps. That phase is applied
    only where a few guard wires are 1, so the increment may take those for its workspace.
    """
    # With g guards, the increment reaches 2^(g + 2) - 2 wires in all.
    count = max((len(wires) + 1).bit_length() - 2, 2)
    guards, counter = wires[:count], wires[count:]
    steps = [math.ldexp(-angle, place - len(counter)) for place in range(len(counter))]
    slope = _rotations_under(guards, counter, steps, paired)
    increment = _increment(counter, guards, paired)
    last_step = Gate("P", guards[-1:], guards[:-1], (-steps[0],))
    return [*undone(slope), *increment, *slope, *undone(increment), last_step]


def _rotations_under(
    controls: Wires, targets: Wires, angles: Sequence[float], paired: Toffoli
) -> list[Gate]:
    """An Rz on each target, all under the same controls. It borrows some of the targets."""
    first, borrowed = targets[0], targets[1 : len(controls) - 1]
    restoring = toggling_chain(controls, borrowed, paired) if borrowed else []
    flip_first = [*toggling_chain(controls, (*borrowed, first), paired), *undone(restoring)]
    spread = [flip(wire, first) for wire in targets[1:]]
    flip_all = [*spread, *flip_first, *spread]
    halves = [on("Rz", wire, angle / 2) for wire, angle in zip(targets, angles, strict=True)]
    return [*halves, *flip_all, *undone(halves), *undone(flip_all)]


def _increment(counter: Wires, ones: Wires, paired: Toffoli) -> list[Gate]:
    """Adds one, up to phases, if the wires in `ones` are 1. Those always come back as they were.

    The counter is cut into blocks, each with a wire for its carry in. Where that is 1, so is
    everything below, which is then workspace for the block: so each block is twice the last.
    """
    rising: list[Gate] = []
    falling = [[flip(counter[0])]]
    workspace: list[int] = []
    carry, rest, carries = counter[0], counter[1:], iter(ones)
    while rest:
        block, rest = rest[: len(workspace) + 1], rest[len(workspace) + 1 :]
        falling.append([flip(block[0], carry)])
        below = block[0]
        for bit, spare in zip(block[1:], workspace, strict=False):
            is_top = bit == counter[-1]
            filled = [] if is_top else _fill((below, bit, spare), paired)
            rising += filled
            falling.append([*undone(filled), *paired(carry, below, bit)])
            below = spare
        if rest:
            workspace = [*workspace, *block, carry]
            filled = _fill((carry, below, carry := next(carries)), paired)
            rising += filled
            falling.append(undone(filled))
    return rising + [gate for step in reversed(falling) for gate in step]
