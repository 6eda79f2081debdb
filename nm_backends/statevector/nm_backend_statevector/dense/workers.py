"""Shares a kernel's range among threads, in pieces short enough for progress and Ctrl-C."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")

_WORTH_SHARING = 1 << 17
_LARGEST_PIECE = 1 << 24


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """The caller's thread is worker 0. The others start when first needed, and end with this."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(max(count - 1, 1), thread_name_prefix="nm-statevector")

    def share(
        self,
        work: Callable[[int, int, int], T],
        size: int,
        cost: int,
        report: Callable[[float], None] = lambda done: None,
    ) -> list[T]:
        """The results of `work(worker, first, end)` over a range, in order.

        `cost` is that of the whole range, in operations on a vector. The pieces depend on nothing
        else, so sums come out the same whatever the number of threads.
        """
        if cost < _WORTH_SHARING or size < 2:
            return [work(0, 0, size)]
        count = min(size, max(min(cost // (_WORTH_SHARING // 2), 64), cost // _LARGEST_PIECE))
        waiting = list(reversed(range(count)))
        results: dict[int, T] = {}

        def drain(worker: int) -> None:
            while True:
                try:
                    piece = waiting.pop()
                except IndexError:
                    return
                results[piece] = work(worker, size * piece // count, size * (piece + 1) // count)
                if not worker:
                    report(piece / count)

        others = [self._pool.submit(drain, worker) for worker in range(1, min(self.count, count))]
        try:
            drain(0)
        finally:
            waiting.clear()
            wait([other for other in others if not other.cancel()])
        for other in others:
            if not other.cancelled():
                other.result()
        return [results[piece] for piece in range(count)]
