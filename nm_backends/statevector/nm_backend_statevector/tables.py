"""Truth tables over the axes of a state, as integers: bit x is the value at basis index x."""

from functools import cached_property


class Tables:
    """The tables over one number of axes."""

    def __init__(self, axes: int) -> None:
        self.axes = axes
        self._variables: dict[int, int] = {}

    @cached_property
    def full(self) -> int:
        return (1 << (1 << self.axes)) - 1

    def variable(self, axis: int) -> int:
        if axis not in self._variables:
            half = 1 << axis
            self._variables[axis] = widened(((1 << half) - 1) << half, axis + 1, self.axes)
        return self._variables[axis]

    def cube(self, mask: int, value: int) -> int:
        """The table of `index & mask == value`."""
        table = 1
        for axis in range(self.axes):
            if not mask >> axis & 1:
                table |= table << (1 << axis)
            elif value >> axis & 1:
                table <<= 1 << axis
        return table

    def as_cube(self, table: int) -> tuple[int, int] | None:
        """The mask and value of a table that is a cube."""
        count = table.bit_count()
        if not count or count & (count - 1):
            return None
        lowest, highest = (table ^ (table - 1)).bit_length() - 1, table.bit_length() - 1
        mask = ((1 << self.axes) - 1) ^ lowest ^ highest
        return (mask, lowest & mask) if table == self.cube(mask, lowest & mask) else None

    def mirrored(self, table: int, axis: int) -> int:
        """The table with one variable negated."""
        upper = table & self.variable(axis)
        return upper >> (1 << axis) | (table ^ upper) << (1 << axis)

    def depends(self, table: int, axis: int) -> bool:
        upper = table & self.variable(axis)
        return upper >> (1 << axis) != table ^ upper

    def restricted(self, table: int, axis: int, value: int) -> int:
        """The table with one variable fixed."""
        upper = table & self.variable(axis)
        half = upper >> (1 << axis) if value else table ^ upper
        return half | half << (1 << axis)


def widened(table: int, axes: int, wider: int) -> int:
    """The same function over more axes."""
    for axis in range(axes, wider):
        table |= table << (1 << axis)
    return table


def set_bits(mask: int) -> list[int]:
    bits = []
    while mask:
        bits.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return bits
