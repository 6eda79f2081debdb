"""Which backends can run a program, and how wide a circuit each can take."""

from bisect import bisect_left

from msgspec import Struct
from msgspec.structs import replace

from nm_core import Backend, CompileError, Program
from nm_core.diagnostics.wording import Language, worded
from nm_core.ir import Entry, Gate, Routine
from nm_core.plugins.backend import Estimate, Job, Refusal
from nm_core.plugins.loading import blaming, load
from nm_core.running.selection import choose_backend, default_job

_MOST_ENTANGLED = 64


class BackendFit(Struct, frozen=True, rename="camel"):
    name: str
    runs: bool
    chosen: bool
    """Whether it is the one that `auto` picks."""
    reason: str
    max_qubits: int
    """The most entangled qubits that it takes, in this profile and with the memory now free."""
    clifford_only: bool


def backend_fits(program: Program, entry: Entry, language: Language = "en") -> list[BackendFit]:
    job = default_job(program, entry)
    try:
        chosen = choose_backend(program.registry, job).backend
    except CompileError:
        chosen = None
    backends = sorted(program.registry.offers(Backend), key=lambda backend: backend.name)
    return [_fit(backend, job, backend == chosen, language) for backend in backends]


def _fit(backend: Backend, job: Job, chosen: bool, language: Language) -> BackendFit:
    def assess(entry: Entry) -> Estimate | Refusal:
        with blaming(backend):
            verdict: Estimate | Refusal = load(backend.assess)(replace(job, entry=entry))
        return verdict

    def refuses(width: int, *more: Gate) -> bool:
        return isinstance(assess(_probe(width, more)), Refusal)

    verdict = assess(job.entry)
    widest = bisect_left(range(1, job.profile.register_width + 1), True, key=refuses)
    runs = isinstance(verdict, Estimate)
    clifford_only = refuses(1, Gate("T", (0,)))
    reason = worded(verdict.reason, language)
    return BackendFit(backend.name, runs, chosen, reason, widest, clifford_only)


def _probe(width: int, more: tuple[Gate, ...]) -> Entry:
    """A Clifford circuit that entangles its qubits, or more of them than a dense state can hold."""
    busy = min(width, _MOST_ENTANGLED)
    gates = [Gate("H", (wire,)) for wire in range(busy)]
    gates += [Gate("Z", ((wire + 1) % busy,), (wire,)) for wire in range(busy) if busy > 1]
    return Entry("probe", Routine("probe", width, (*gates, *more)))
