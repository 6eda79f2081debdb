"""A look ahead at some ops, for the wires that will need an axis whatever is done."""

from msgspec import Struct

from nm_backend_statevector.actions import Op
from nm_backend_statevector.matrices import IDENTITY, is_diagonal, is_sharp, product
from nm_backend_statevector.planning.layout import Layout


class Roles(Struct, frozen=True):
    dense: set[int]
    """Nothing is gained by keeping these out of the dense state, once they are entangled."""
    steering: set[int]
    """Those of them that other wires will depend on, so tables must range over them."""


def roles_in(ops: list[Op], layout: Layout) -> Roles:
    """Follows each wire alone, as if no control ever fired. Scratch then ends in a basis state."""
    turns = dict(layout.turns)
    blurred = {wire for wire, turn in turns.items() if not is_sharp(turn)}
    steering: set[int] = set()
    phased: set[int] = set()
    for controls, target, matrix in ops:
        if not controls:
            turns[target] = product(matrix, turns.get(target, IDENTITY))
            (blurred.discard if is_sharp(turns[target]) else blurred.add)(target)
        elif not is_diagonal(matrix):
            steering |= blurred.intersection(controls)
        else:
            phased |= blurred.intersection((*controls, target))
    return Roles(steering | blurred, steering | (phased & blurred))
