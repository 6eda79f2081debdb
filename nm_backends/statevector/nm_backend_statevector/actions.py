"""What the planner asks of the dense engine. Everything here is on axes, not wires."""

from typing import TYPE_CHECKING

from msgspec import Struct

from nm_backend_statevector.matrices import Matrix

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Op = tuple[tuple[int, ...], int, Matrix]
"""Controls, a target and its matrix: the one form of gate, on wires or on axes."""


class TablePhase(Struct, frozen=True):
    """Multiplies the amplitudes that a table marks."""

    table: int
    axes: int
    factor: complex


class TableFlip(Struct, frozen=True):
    """X on an axis wherever a table, which does not depend on that axis, is set."""

    table: int
    axes: int
    target: int


class Relocation(Struct, frozen=True, eq=False):
    """Moves amplitudes into a new state with other axes."""

    sources: "NDArray[np.intp]"
    targets: "NDArray[np.intp]"
    axes: int


class Rounds(Struct, frozen=True):
    count: int
    actions: "list[Action]"


class Parity(Struct, frozen=True):
    """Multiplies the amplitudes in which an odd number of some axes are 1."""

    mask: int
    factor: complex


Action = Op | TablePhase | TableFlip | Relocation | Rounds | Parity
