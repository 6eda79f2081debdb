"""A look ahead at some ops, for the wires that will need an axis whatever is done."""

from msgspec import Struct

from nm_backend_statevector.actions import Op
from nm_backend_statevector.matrices import ROUNDING, is_diagonal
from nm_backend_statevector.planning.layout import Layout


class Roles(Struct, frozen=True):
    dense: set[int]
    """Nothing is gained by keeping these out of the dense state, once they are entangled."""
    steering: set[int]
    """Those of them that other wires will depend on, so tables must range over them."""


def roles_in(ops: list[Op], layout: Layout) -> Roles:
    """Follows each wire alone, as if no control ever fired. Scratch then ends in a basis state."""
    states = {wire: (turn[0], turn[2]) for wire, turn in layout.turns.items()}
    blurred = {wire for wire in states if not layout.is_sharp(wire)}
    steering: set[int] = set()
    phased: set[int] = set()
    for controls, target, matrix in ops:
        if not controls:
            zero, one = states.get(target, (1, 0))
            a, b, c, d = matrix
            zero, one = a * zero + b * one, c * zero + d * one
            if abs(zero * one) > ROUNDING:
                states[target] = zero, one
                blurred.add(target)
            else:
                # Exactly a basis state, or the rounding of a long circuit would add up to a blur.
                states[target] = (1, 0) if abs(zero) > 0.5 else (0, 1)
                blurred.discard(target)
        elif not is_diagonal(matrix):
            steering |= blurred.intersection(controls)
        else:
            phased |= blurred.intersection((*controls, target))
    return Roles(steering | blurred, steering | (phased & blurred))
