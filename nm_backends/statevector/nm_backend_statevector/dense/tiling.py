"""The kernel that picks the axes of the next tile."""

from nm_backend_statevector.dense.simd import inlined, kernel
from nm_backend_statevector.dense.sweep import Array

_HORIZON = 4096


@inlined
def _reach(masks: Array, rotates: Array, allowed: int, spare: int, room: int) -> tuple[int, int]:
    """How many rotations can go in one sweep, which takes on up to `room` more axes of `spare`."""
    blocked = count = 0
    for i in range(min(len(masks), _HORIZON)):
        mask = masks[i]
        if mask & blocked:
            blocked |= mask
        elif rotates[i]:
            if room and mask & spare & ~allowed:
                allowed |= mask
                room -= 1
            if mask & allowed:
                count += 1
            else:
                blocked |= mask
        if not (allowed | (spare if room else 0)) & ~blocked:
            break
    return count, allowed


@kernel
def best_tile(
    masks: Array, rotates: Array, fixed: int, spare: int, room: int, climbs: int
) -> tuple[int, int]:
    """A mask of the `fixed` axes and up to `room` of `spare`, and the rotations that it allows.

    It starts with the axes that are needed first, and then exchanges them while that helps.
    """
    best, tile = _reach(masks, rotates, fixed, spare, room)
    for _ in range(climbs):
        start, leaving = tile, tile & ~fixed
        while leaving:
            kept = start ^ (leaving & -leaving)
            leaving &= leaving - 1
            entering = spare & ~start
            while entering:
                count, tried = _reach(masks, rotates, kept | (entering & -entering), 0, 0)
                entering &= entering - 1
                if count > best:
                    best, tile = count, tried
        if tile == start:
            break
    return tile, best
