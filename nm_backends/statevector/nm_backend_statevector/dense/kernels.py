"""The kernels that apply tables and read probabilities. Each takes a range to work on.

A table has one entry for each vector, with a bit for each lane. A short one repeats.
"""

from nm_backend_statevector.dense.simd import (
    choose,
    constant,
    get,
    kernel,
    lanes,
    partner,
    put,
    splat,
    times,
    total,
)
from nm_backend_statevector.dense.sweep import Array

BLOCK_VECTORS = 16
"""Sums are taken in the state's own precision over this many vectors, and then in double."""


@kernel
def marked_sum(state: Array, table: Array, first: int, end: int) -> tuple[complex, complex]:
    """The sums of the amplitudes that a table leaves out, and of those that it marks."""
    zero = constant(state, 0j)
    unmarked = marked = 0j
    for start in range(first, end, BLOCK_VECTORS):
        off = on = zero
        for v in range(start, min(start + BLOCK_VECTORS, end)):
            bits, a = table[v & (len(table) - 1)], get(state, v)
            left, right = choose(bits, zero, a), choose(bits, a, zero)
            off = off[0] + left[0], off[1] + left[1]
            on = on[0] + right[0], on[1] + right[1]
        unmarked += complex(total(off[0]), total(off[1]))
        marked += complex(total(on[0]), total(on[1]))
    return unmarked, marked


@kernel
def map_by_mark(state: Array, table: Array, lines: Array, first: int, end: int) -> None:
    """Takes each amplitude a to `lines[mark, 0] * a + lines[mark, 1]`."""
    factors = constant(state, lines[0, 0]), constant(state, lines[1, 0])
    shifts = constant(state, lines[0, 1]), constant(state, lines[1, 1])
    for v in range(first, end):
        bits = table[v & (len(table) - 1)]
        a = times(get(state, v), choose(bits, factors[1], factors[0]))
        shift = choose(bits, shifts[1], shifts[0])
        put(state, v, (a[0] + shift[0], a[1] + shift[1]))


@kernel
def flip_marked(state: Array, table: Array, bit: int, first: int, end: int) -> None:
    """Exchanges the marked amplitudes along an axis, on which the table does not depend."""
    step = bit // lanes(state)
    for v in range(first, end):
        bits = table[v & (len(table) - 1)]
        if bits and not v & step:
            a = get(state, v)
            b = get(state, v + step) if step else partner(a, bit)
            put(state, v + step, choose(bits, a, b))
            put(state, v, choose(bits, b, a))


@kernel
def weigh_blocks(state: Array, weights: Array, vectors: int, first: int, end: int) -> None:
    """The squared norm of each block of so many vectors."""
    for block in range(first, end):
        real = imaginary = splat(state, 0.0)
        for v in range(block * vectors, (block + 1) * vectors):
            a = get(state, v)
            real, imaginary = real + a[0] * a[0], imaginary + a[1] * a[1]
        weights[block] = total(real + imaginary)


@kernel
def locate(state: Array, vectors: int, blocks: Array, depths: Array, found: Array) -> None:
    """For each shot, the index at which the weight within its block passes its depth."""
    width = lanes(state)
    for shot in range(len(blocks)):
        left = depths[shot]
        for index in range(blocks[shot] * vectors * width, (blocks[shot] + 1) * vectors * width):
            at = 2 * index - (index & (width - 1))
            weight = state[at] * state[at] + state[at + width] * state[at + width]
            if weight > 0:
                found[shot] = index
                left -= weight
                if left < 0:
                    break
