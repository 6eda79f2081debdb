"""What a backend offers.

One driver owns classical values, branching and seeds. A backend says what a job would cost, and
then either keeps a `State` for the driver to work on, or samples the whole circuit, or both.
"""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Protocol, Self

from msgspec import Struct
from msgspec.structs import replace

from nm_core.diagnostics import Phrase
from nm_core.ir import Body, Entry, Wires
from nm_core.plugins.passes import Function
from nm_core.profiles import Profile

if TYPE_CHECKING:
    from numpy.random import Generator

    from nm_core.semantics.outcomes import Outcomes

Precision = Literal["single", "double"]


class Monitor:
    """Hears how a run is going. Subclass it to show progress."""

    def note(self, words: Phrase | str) -> None:
        """Explains a wait, such as compiling kernels."""
        print(words, file=sys.stderr)

    def advance(self, done: float) -> None:
        """Gets the share, from 0 to 1, of the present piece of work that is finished."""


class Job(Struct, frozen=True, kw_only=True):
    """One run of an entry point, from all wires at zero."""

    entry: Entry
    shots: int
    profile: Profile
    memory: int
    """The bytes that the run may take."""
    hours: float = 1
    """The time that the run may take, which `nm_core.running.pace.Pace` holds it to."""
    precision: Precision = "double"
    options: Mapping[str, object] = {}
    """The caller's settings for this backend."""
    monitor: Monitor = Monitor()

    @property
    def width(self) -> int:
        return self.entry.routine.width

    def with_body(self, body: Body) -> "Job":
        """The same job, with other operations on the same wires and bits."""
        entry = self.entry
        return replace(self, entry=replace(entry, routine=replace(entry.routine, body=body)))


class Estimate(Struct, frozen=True):
    """A backend's consent to a job."""

    seconds: float
    """Rough, and the same on every machine, since `auto` must always choose alike."""
    reason: Phrase | str = ""
    """What suits the backend to the job."""
    unbeatable: bool = False
    """Whether `auto` need ask no other backend."""
    instead: Job | None = None
    """A job with the same results, which the backend would rather be given."""


class Refusal(Struct, frozen=True):
    reason: Phrase | str


class State(Protocol):
    """A pure state of a job's wires. In outcomes, column i is the value of `wires[i]`."""

    @property
    def nbytes(self) -> int:
        """What a copy would take. Past an allowance, the driver builds a state again instead."""

    def apply(self, body: Body) -> None:
        """Applies a unitary body, which `nm_core.semantics.flatten.gates` can expand."""

    def sample(self, wires: Wires, shots: int, random: "Generator") -> "Outcomes":
        """Counts of measuring some wires in each of many copies. The state stays as it is."""

    def likeliest(self, wires: Wires, most: int) -> "Outcomes":
        """The probabilities of the outcomes on some wires, or of the `most` likeliest."""

    def collapse(self, wires: Wires, values: Sequence[int]) -> None:
        """Projects on a possible outcome, and normalises."""

    def copy(self) -> Self: ...


class Backend(Struct, frozen=True, kw_only=True):
    name: str
    assess: Function | str
    """`assess(job)` gives an `Estimate` or a `Refusal`. It imports nothing heavy."""
    start: Function | str | None = None
    """`start(job)` gives the all-zero `State`."""
    sample: Function | str | None = None
    """`sample(job, random)` gives `Outcomes` of all the shots, in which column i is the final
    value of bit i. It ignores assertions. It may give `None`, to leave the job to `start`."""
    options: tuple[str, ...] | None = ()
    """The names of the options that it takes, or `None` for any."""
    plugin: str = ""
