"""Where the OpenQASM texts give a gate another global phase than Qiskit, and we, do."""

import math

from nm_core.ir import Module
from nm_core.profiles import TOLERANCE
from nm_core.source import Span


class ShiftedModule(Module, frozen=True, eq=False, dict=True):
    """A module read from OpenQASM."""

    shift: float = 0.0
    """The global phase that `main` would gain if its gates were read by the specification."""
    shifted_at: Span | None = None
    """The first gate that adds to it."""


def is_whole_turns(angle: float) -> bool:
    return math.isfinite(angle) and abs(math.remainder(angle, math.tau)) <= TOLERANCE
