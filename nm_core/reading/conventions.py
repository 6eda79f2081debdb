"""What an OpenQASM file says that the IR does not, such as where its phases are not Qiskit's."""

import math
from collections.abc import Mapping

from nm_core.ir import Module
from nm_core.profiles import TOLERANCE
from nm_core.source import Span


class ShiftedModule(Module, frozen=True, eq=False, dict=True):
    """A module read from OpenQASM."""

    shift: float = 0.0
    """The global phase that `main` would gain if its gates were read by the specification."""
    shifted_at: Span | None = None
    """The first gate that adds to it."""
    assigned_at: Mapping[int, Span] = {}
    """For each bit of the result that was assigned, the last statement that did so."""


def is_whole_turns(angle: float) -> bool:
    return math.isfinite(angle) and abs(math.remainder(angle, math.tau)) <= TOLERANCE
