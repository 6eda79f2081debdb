"""The kernel that applies many rotations to a state, one cache-sized tile at a time.

A tile holds the amplitudes that differ only in the lane axes and a few chosen others. A rotation
on one of those axes multiplies the upper amplitude of each pair by a phase, and then applies
[[1, -t], [t, 1]]: eight vector operations a pair. The phase is the product of terms on any axes at
all, so diagonal gates ride along for nothing. A rotation without an axis is only its phase.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nm_backend_statevector.dense.simd import (
    choose,
    constant,
    get,
    inlined,
    kernel,
    lanes,
    onwards,
    parity,
    partner,
    prefetch,
    put,
    select,
    splat,
    times,
    upper_lanes,
)

Array = NDArray[Any]

TILE_AXES = 8
"""Beside the lane axes. A tile is then 32 KiB."""
MOST_ROTATIONS = 96

# The columns of `rotations`, and of the notes that are worked out for each.
_AXIS_BIT, _FIRST_TERM, _END_TERM = range(3)
_STEP, _SUPPORT, _ENTRIES, _TABLE, _FIRST_OUTER, _END_OUTER = range(6)
# The columns of `terms`. One holds where `index & mask == value`, or where its parity is odd.
_MASK, _VALUE, _IS_PARITY = range(3)
# The columns of a term once it is split among the outer axes, a table's entries and the lanes.
_TERM, _OUTER, _ENTRY_MASK, _ENTRY_VALUE, _LANES = range(5)
NOTE_COLUMNS = 6


@inlined
def _deposit(bits: int, mask: int) -> int:
    """Spreads the low bits of a number over the places that a mask has."""
    spread = 0
    while bits:
        spread |= (mask & -mask) * (bits & 1)
        mask &= mask - 1
        bits >>= 1
    return spread


@inlined
def _extract(bits: int, mask: int) -> int:
    """The inverse of `_deposit`."""
    packed, place = 0, 1
    while mask:
        if bits & mask & -mask:
            packed |= place
        mask &= mask - 1
        place <<= 1
    return packed


@inlined
def _lanes_holding(mask: int, value: int, is_parity: int, width: int) -> int:
    holding = 0
    for lane in range(width):
        if parity(lane & mask) if is_parity else (lane ^ value) & mask & (width - 1) == 0:
            holding |= 1 << lane
    return holding


@inlined
def _multiply(
    tables: Array, at: int, entries: int, note: Array, is_parity: int, odd: int, factor: complex
) -> None:
    """Multiplies a table by one term. `odd` is the parity of the term's outer axes."""
    phase, one = constant(tables, factor), constant(tables, 1 + 0j)
    holding, others = choose(note[_LANES], phase, one), choose(note[_LANES], one, phase)
    mask, value = note[_ENTRY_MASK], note[_ENTRY_VALUE]
    for entry in range(entries):
        if is_parity and parity(entry & mask) != odd:
            put(tables, at + entry, times(get(tables, at + entry), others))
        elif is_parity or entry & mask == value:
            put(tables, at + entry, times(get(tables, at + entry), holding))


@inlined
def _prepare(
    tables: Array, notes: Array, tile: int, rotations: Array, terms: Array, factors: Array
) -> None:
    """Tabulates each rotation's phase over the tile, and lists the terms that reach outside it."""
    width = lanes(tables)
    free, listed = 1 << TILE_AXES, MOST_ROTATIONS
    for r in range(len(rotations)):
        first, end = rotations[r, _FIRST_TERM], rotations[r, _END_TERM]
        support = 0
        for t in range(first, end):
            support |= terms[t, _MASK] & tile
        entries = _extract(support, support) + 1
        notes[r, _STEP] = _extract(rotations[r, _AXIS_BIT], tile)
        notes[r, _SUPPORT] = _extract(support, tile)
        notes[r, _ENTRIES], notes[r, _TABLE], notes[r, _FIRST_OUTER] = entries, free, listed
        for entry in range(entries):
            put(tables, free + entry, constant(tables, 1 + 0j))
        for t in range(first, end):
            mask, value, is_parity = terms[t, _MASK], terms[t, _VALUE], terms[t, _IS_PARITY]
            note = notes[listed]
            note[_TERM], note[_OUTER] = t, mask & ~tile & -width
            note[_ENTRY_MASK], note[_ENTRY_VALUE] = (
                _extract(mask, support),
                _extract(value, support),
            )
            note[_LANES] = _lanes_holding(mask, value, is_parity, width)
            if note[_OUTER]:
                listed += 1
            else:
                _multiply(tables, free, entries, note, is_parity, 0, factors[t])
        notes[r, _END_OUTER] = listed
        free += entries


@inlined
def _table_for(tables: Array, notes: Array, r: int, base: int, terms: Array, factors: Array) -> int:
    """Where a rotation's phases are for the tile at `base`: its own table, or the spare one."""
    own, entries = notes[r, _TABLE], notes[r, _ENTRIES]
    one = constant(tables, 1 + 0j)
    common, changed, uneven = one, False, False
    for n in range(notes[r, _FIRST_OUTER], notes[r, _END_OUTER]):
        t = notes[n, _TERM]
        if terms[t, _IS_PARITY] or (base ^ terms[t, _VALUE]) & notes[n, _OUTER] == 0:
            changed = True
            if notes[n, _ENTRY_MASK]:
                uneven = True
            else:
                odd = terms[t, _IS_PARITY] & parity(base & notes[n, _OUTER])
                phase = choose(notes[n, _LANES] ^ -odd, constant(tables, factors[t]), one)
                common = times(common, phase)
    if not changed:
        return int(own)
    for entry in range(entries):
        put(tables, entry, times(get(tables, own + entry), common))
    for n in range(notes[r, _FIRST_OUTER], notes[r, _END_OUTER] if uneven else 0):
        t, outer = notes[n, _TERM], notes[n, _OUTER]
        is_parity = terms[t, _IS_PARITY]
        if notes[n, _ENTRY_MASK] and (is_parity or (base ^ terms[t, _VALUE]) & outer == 0):
            _multiply(tables, 0, entries, notes[n], is_parity, parity(base & outer), factors[t])
    return 0


@inlined
def _rotate_pair(lower: Array, upper: Array, v: int, t: Any, phase: Any) -> None:
    a, b = get(lower, v), times(get(upper, v), phase)
    put(lower, v, (a[0] - t * b[0], a[1] - t * b[1]))
    put(upper, v, (b[0] + t * a[0], b[1] + t * a[1]))


@inlined
def _rotate_vectors(
    work: Array, size: int, note: Array, t: Any, table: Array, entry: Array
) -> None:
    step, v = note[_STEP], 0
    upper = onwards(work, 2 * step)
    if note[_SUPPORT]:
        while v < size:
            _rotate_pair(work, upper, v, t, get(table, entry[np.uint64(v)]))
            v = (v + step + 1) & ~step
    else:
        phase = get(table, 0)
        while v < size:
            _rotate_pair(work, upper, v, t, phase)
            v = (v + step + 1) & ~step


@inlined
def _rotate_lanes(work: Array, size: int, bit: int, t: Any, table: Array, entry: Array) -> None:
    """The table holds 1 in the lanes of the lower amplitudes."""
    signed = select(upper_lanes(bit), t, splat(work, 0.0) - t)
    for v in range(size):
        a = times(get(work, v), get(table, entry[v]))
        b = partner(a, bit)
        put(work, v, (a[0] + signed * b[0], a[1] + signed * b[1]))


@kernel
def sweep(
    state: Array,
    buffer: Array,
    tables: Array,
    notes: Array,
    offsets: Array,
    extracted: Array,
    tile: int,
    rotations: Array,
    tangents: Array,
    terms: Array,
    factors: Array,
    first: int,
    end: int,
) -> None:
    """Works on some of the tiles over the axes in the mask `tile`.

    `extracted[mask, v]` is `_extract(v, mask)`. The four arrays before it are room to work in.
    """
    width = lanes(state)
    size = _extract(tile, tile) + 1
    in_place = tile == (size - 1) * width
    for v in range(size):
        offsets[v] = _deposit(v, tile) // width
    _prepare(tables, notes, tile, rotations, terms, factors)
    share = -(-size // len(rotations))
    inner = tile | (width - 1)
    base = _deposit(first, ~inner)
    for number in range(first, end):
        start, following = base // width, ((base | inner) + 1) & ~inner
        work = onwards(state, 2 * start) if in_place else onwards(buffer, 0)
        for v in range(0 if in_place else size):
            put(work, v, get(state, start + offsets[v]))
        for r in range(len(rotations)):
            for v in range(r * share, min((r + 1) * share, size) if number + 1 < end else 0):
                prefetch(state, 2 * (following // width + offsets[v]))
                prefetch(state, 2 * (following // width + offsets[v]) + 1)
            table = onwards(tables, 2 * _table_for(tables, notes, r, base, terms, factors))
            t, entry = splat(state, tangents[r]), extracted[notes[r, _SUPPORT]]
            if notes[r, _STEP]:
                _rotate_vectors(work, size, notes[r], t, table, entry)
            else:
                _rotate_lanes(work, size, rotations[r, _AXIS_BIT], t, table, entry)
        for v in range(0 if in_place else size):
            put(state, start + offsets[v], get(work, v))
        base = following
