"""Finds the diagonal gates that are spelt with CNOTs, such as CNOT, Rz, CNOT and longer ladders."""

from collections import defaultdict

from nm_backend_statevector.actions import Action, Parity
from nm_backend_statevector.matrices import X, is_diagonal

_LONGEST_SEARCH = 64


def fold_parities(actions: list[Action]) -> tuple[list[Action], complex]:
    """The same unitary, up to the phase returned, without CNOT pairs around only phases."""
    folded: list[Action | None] = list(actions)
    phase: complex = 1
    # For each axis: where it was changed, latest last, and where it was read.
    changes: dict[int, list[int]] = defaultdict(list)
    reads: dict[int, list[int]] = defaultdict(list)
    for position, action in enumerate(actions):
        if not isinstance(action, tuple):
            changes.clear()
            reads.clear()
            continue
        controls, target, matrix = action
        if is_diagonal(matrix):
            reads[target].append(position)
        elif matrix == X and len(controls) == 1 and changes[target]:
            (control,), opening = controls, changes[target][-1]
            steady = not changes[control] or changes[control][-1] < opening
            paired = steady and folded[opening] == action
            between = _between(folded, reads[target], target, opening) if paired else None
            if between is not None:
                folded[opening] = folded[position] = None
                changes[target].pop()
                for place in between:
                    folded[place], common = _shifted(folded[place], control)
                    phase *= common
                recent = {*reads[control][-_LONGEST_SEARCH:], *between}
                reads[control][-_LONGEST_SEARCH:] = sorted(recent)
                continue
            changes[target].append(position)
        else:
            changes[target].append(position)
        for control in controls:
            reads[control].append(position)
    return [action for action in folded if action is not None], phase


def _between(
    folded: list[Action | None], reads: list[int], axis: int, opening: int
) -> list[int] | None:
    """The places after `opening` at which an axis is read, if each is a phase on a parity."""
    places: list[int] = []
    for place in reads[: -_LONGEST_SEARCH - 1 : -1]:
        if place <= opening:
            return places
        action = folded[place]
        if isinstance(action, tuple) and action[0]:
            return None
        if isinstance(action, tuple) or (isinstance(action, Parity) and action.mask >> axis & 1):
            places.append(place)
    return places if len(reads) <= _LONGEST_SEARCH else None


def _shifted(action: Action | None, control: int) -> tuple[Parity, complex]:
    if isinstance(action, Parity):
        return Parity(action.mask ^ 1 << control, action.factor), 1
    assert isinstance(action, tuple)
    _, target, (zero, _, _, one) = action
    return Parity(1 << target | 1 << control, one / zero), zero
