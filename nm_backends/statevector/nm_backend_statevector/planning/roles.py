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
    """Follows each wire alone, along one basis state. Scratch then ends in a basis state.

    A control in superposition counts as 0, or as 1 once it has been flipped. Any choice would do,
    so long as the halves of a cheap Toffoli see the same one.
    """
    states = {wire: (turn[0], turn[2]) for wire, turn in layout.turns.items()}
    blurred = {wire for wire in states if not layout.is_sharp(wire)}
    ones = {wire for wire in states.keys() - blurred if abs(states[wire][1]) > 0.5}
    steering: set[int] = set()
    phased: set[int] = set()
    for controls, target, matrix in ops:
        if controls:
            if not is_diagonal(matrix):
                steering |= blurred.intersection(controls)
            else:
                phased |= blurred.intersection((*controls, target))
                # The target may be what steers, and a control what is steered.
                if len(controls) == 1 and controls[0] in blurred:
                    zero, one = states[controls[0]]
                    states[controls[0]] = zero, one * matrix[3 * (target in ones)]
            if not ones.issuperset(controls):
                continue
        zero, one = states.get(target, (1, 0))
        a, b, c, d = matrix
        zero, one = a * zero + b * one, c * zero + d * one
        if abs(zero * one) > ROUNDING:
            states[target] = zero, one
            blurred.add(target)
            is_one = abs(b) < ROUNDING if target in ones else abs(a) < ROUNDING
        else:
            # Exactly a basis state, or the rounding of a long circuit would add up to a blur.
            is_one = abs(one) > 0.5
            states[target] = (0, 1) if is_one else (1, 0)
            blurred.discard(target)
        (ones.add if is_one else ones.discard)(target)
    return Roles(steering | blurred, steering | (phased & blurred))
