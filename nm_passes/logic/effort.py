"""How much work a question may take."""

import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

_STEPS_BETWEEN_LOOKS = 5_000


class OutOfSteps(Exception):
    """One method has used up its allowance, of steps or of memory. Another may still succeed."""


class OutOfTime(Exception):
    """The deadline has passed."""


class Effort:
    """Counts steps, each about a microsecond of work and the same on every machine."""

    def __init__(self, steps: float = math.inf, timeout: float | None = None) -> None:
        self.spent = 0
        self.deadline = None if timeout is None else time.monotonic() + timeout
        self._limit = steps
        self._next_look: float = 0

    @property
    def left(self) -> float:
        return self._limit - self.spent

    def spend(self, steps: int) -> None:
        """Call it before the work, or the memory, that it stands for."""
        self.spent += steps
        if self.spent > self._next_look:
            self.check_clock()
            if self.spent > self._limit:
                self.spent -= steps
                raise OutOfSteps
            self._next_look = min(self.spent + _STEPS_BETWEEN_LOOKS, self._limit)

    def check_clock(self) -> None:
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise OutOfTime

    def at_most(self, steps: float) -> AbstractContextManager[None]:
        """Lowers the allowance for one block."""
        return self._until(min(self._limit, self.spent + steps))

    def unlimited(self) -> AbstractContextManager[None]:
        """Lifts the allowance for one block, but not the deadline."""
        return self._until(math.inf)

    @contextmanager
    def _until(self, limit: float) -> Iterator[None]:
        outer, self._limit, self._next_look = self._limit, limit, min(self._next_look, limit)
        try:
            yield
        finally:
            self._limit, self._next_look = outer, min(self._next_look, outer)
