"""Room on Python's stack for source that is nested as deeply as the profiles allow."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_FRAMES = 30_000
# The interpreter has one limit for all threads, so only one may be changing it.
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def deep_stack() -> Iterator[None]:
    with _ONE_AT_A_TIME:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual, _FRAMES))
        try:
            yield
        finally:
            sys.setrecursionlimit(usual)
