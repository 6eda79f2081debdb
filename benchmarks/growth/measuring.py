"""What a row of the growth and refusal tables is, and how it is measured.

Each job runs in a process of its own, under a cap on its memory.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MEMORY = 4 << 30

Work = Callable[[], object]


class Growth(NamedTuple):
    """A job that is measured at `size` and at ten times that."""

    title: str
    """What is done, and what `size` counts."""
    size: int
    prepare: Callable[[int, Path], Work]
    """Given a size and an empty folder, builds the input and returns the work to be measured."""


class Refusal(NamedTuple):
    """An input past a limit, which `nm` must refuse."""

    title: str
    command: str
    """The arguments of `nm`, run in a folder that holds `files`."""
    files: Callable[[], dict[str, str]]
    code: str
    """The diagnostic that it must give."""
