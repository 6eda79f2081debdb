"""Chooses new axes, where a permutation has left no wire that holds some of the old ones."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from nm_backend_statevector.actions import Relocation
from nm_backend_statevector.tables import Tables


def relocate(
    values: Mapping[int, int], tables: Tables, domain: int, admit: Callable[[int, int], None]
) -> tuple[Relocation, list[int], dict[int, int]]:
    """The move, the wires that tell the states in `domain` apart, and the others' new tables.

    `values` has every entangled wire's table, with the wires to be tried first at its head.
    """
    sources = np.flatnonzero(_unpacked(domain, tables.axes))
    targets = np.zeros_like(sources)
    classes, count = np.zeros_like(sources), 1
    owners: list[int] = []
    for wire, table in values.items():
        if count == len(sources):
            break
        bits = _unpacked(table, tables.axes)[sources]
        refined = classes * 2 + bits
        seen = np.zeros(2 * count, dtype=bool)
        seen[refined] = True
        if seen.sum() > count:
            # There is room for both states, and for these indices.
            admit(max(len(owners) + 2, tables.axes + 2), len(values))
            classes, count = (seen.cumsum() - 1)[refined], int(seen.sum())
            targets |= bits.astype(targets.dtype) << len(owners)
            owners.append(wire)

    def moved(table: int) -> int:
        bits = np.zeros(1 << len(owners), dtype=np.uint8)
        bits[targets] = _unpacked(table, tables.axes)[sources]
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

    others = {wire: moved(table) for wire, table in values.items() if wire not in owners}
    return Relocation(sources, targets, len(owners)), owners, others


def _unpacked(table: int, axes: int) -> NDArray[np.uint8]:
    packed = np.frombuffer(table.to_bytes((1 << axes) // 8 + 1, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=1 << axes, bitorder="little")
