"""A line on the terminal that shows how far a long run has come."""

import sys
from time import monotonic
from typing import Self

from nm_core.diagnostics import Phrase
from nm_core.plugins.backend import Monitor

_PATIENCE = 1.0
_REDRAW = 0.1
_CELLS = 30


class ProgressLine(Monitor):
    """It appears after a second, only on a terminal, and is wiped at the end."""

    def __init__(self) -> None:
        self._started = monotonic()
        self._due = self._started + _PATIENCE if sys.stderr.isatty() else float("inf")
        self._drawn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._wipe()

    def note(self, words: Phrase | str) -> None:
        self._wipe()
        super().note(words)

    def advance(self, done: float) -> None:
        if (now := monotonic()) >= self._due:
            self._due, self._drawn = now + _REDRAW, True
            bar = ("█" * int(done * _CELLS)).ljust(_CELLS, "·")
            line = f"\rsimulating {bar} {done:4.0%}  {now - self._started:.0f} s"
            print(line, end="", file=sys.stderr, flush=True)

    def _wipe(self) -> None:
        if self._drawn:
            self._drawn = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
