"""Which backend runs a job, and what to say when none can. Nothing heavy is imported."""

from collections.abc import Mapping
from types import MappingProxyType

from msgspec import Struct
from msgspec.structs import replace

from nm_core.diagnostics import CompileError, Diagnostic, Phrase, error, phrase, suggestion
from nm_core.ir import Entry
from nm_core.plugins import first_party
from nm_core.plugins.backend import Backend, Estimate, Job, Refusal
from nm_core.plugins.loading import blaming, load
from nm_core.plugins.registry import Registry
from nm_core.program import Program
from nm_core.running.limits import cannot_run, usable_memory, width_refusal
from nm_core.running.survey import non_clifford

AUTO = "auto"
DEFAULT_SHOTS = 1024

Presets = Mapping[str, Mapping[str, object]]
"""A project's options for each backend."""

_NONE: Presets = MappingProxyType({})
_HOURS = "hours"
"""The option that every backend takes."""
_MOST_INTERRUPTIONS = 5 * 10**6
_CANDIDATES = ("stabilizer", "reference", "statevector")


class Choice(Struct, frozen=True):
    backend: Backend
    reason: Phrase
    job: Job
    """With the project's options for this backend, beneath the caller's."""


def choose_backend(
    registry: Registry, job: Job, name: str = AUTO, presets: Presets = _NONE
) -> Choice:
    """The backend of a name, or for `auto` the cheapest of our own. Raises if it refuses."""
    _check_length(job)
    choice = (
        _cheapest(registry, job, presets) if name == AUTO else _named(registry, job, presets, name)
    )
    known = choice.backend.options
    for option in choice.job.options:
        if known is not None and option not in known:
            close = suggestion(option, (*known, _HOURS))
            raise error(
                "exec.unknown-option", backend=choice.backend.name, name=option, close=close
            )
    return choice


def default_job(program: Program, entry: Entry) -> Job:
    """The job of running an entry point with nothing asked for."""
    shots = entry.collect.count if entry.collect else entry.shots or DEFAULT_SHOTS
    return Job(entry=entry, shots=shots, profile=program.options.profile, memory=usable_memory())


def execution_warnings(program: Program) -> list[Diagnostic]:
    """A warning if no backend of ours could run `main`."""
    if (main := program.module.main) is None:
        return []
    job = default_job(program, main)
    try:
        _check_length(job)
        _cheapest(program.registry, job, program.options.project.backend_options, any_will_do=True)
    except CompileError as refusal:
        return [found.with_severity("warning") for found in refusal.diagnostics]
    return []


def _check_length(job: Job) -> None:
    """Gates stay in their tree, but a run lists all that comes between them."""
    routine = job.entry.routine
    count = routine.budget.measurements + routine.budget.resets + routine.budget.conditions
    if count > _MOST_INTERRUPTIONS:
        raise error("exec.too-many-steps", routine.span, count=count, limit=_MOST_INTERRUPTIONS)


def _named(registry: Registry, job: Job, presets: Presets, name: str) -> Choice:
    backend, job = registry.find(Backend, name), _configured(presets, job, name)
    verdict = _assess(backend, job)
    if isinstance(verdict, Refusal):
        raise cannot_run(job, {name: verdict.reason}, phrase("exec.try-auto"))
    return Choice(backend, phrase("exec.as-asked"), verdict.instead or job)


def _cheapest(registry: Registry, job: Job, presets: Presets, any_will_do: bool = False) -> Choice:
    willing: list[tuple[Estimate, Backend]] = []
    refusals: dict[str, Phrase | str] = {}
    missing = []
    for name in _CANDIDATES:
        if (backend := _own(registry, name)) is None:
            missing.append(name)
        elif isinstance(verdict := _assess(backend, _configured(presets, job, name)), Refusal):
            refusals[name] = verdict.reason
        else:
            willing.append((verdict, backend))
            if verdict.unbeatable or any_will_do:
                break
    if not willing:
        refusals |= dict.fromkeys(missing, phrase("exec.not-installed"))
        raise cannot_run(job, refusals, _advice(job, missing))
    estimate, backend = min(willing, key=lambda pair: pair[0].seconds)
    reason = phrase("exec.cheapest", reason=estimate.reason)
    return Choice(backend, reason, estimate.instead or _configured(presets, job, backend.name))


def _configured(presets: Presets, job: Job, backend: str) -> Job:
    options = {**presets.get(backend, {}), **job.options}
    hours = options.pop(_HOURS, job.hours)
    if isinstance(hours, bool) or not isinstance(hours, int | float) or not hours > 0:
        raise error("exec.bad-hours", value=repr(hours))
    return replace(job, options=options, hours=hours)


def _own(registry: Registry, name: str) -> Backend | None:
    return registry.own(Backend, lambda backend: backend.name == name)


def _assess(backend: Backend, job: Job) -> Estimate | Refusal:
    with blaming(backend):
        verdict = load(backend.assess)(job)
        if not isinstance(verdict, Estimate | Refusal):
            raise TypeError(f"`assess` returned {type(verdict).__name__}")
        return verdict


def _advice(job: Job, missing: list[str]) -> Phrase:
    for name in missing:
        if _might_run(job, name):
            command = first_party.install_command(first_party.OFFERED_BY["Backend", name])
            return phrase("exec.install", backend=name, command=command)
    if width_refusal(job, job.profile.statevector_qubits):
        return phrase("exec.lift-ceiling")
    return phrase("exec.shrink")


def _might_run(job: Job, name: str) -> bool:
    if name == "stabilizer":
        too_wide = width_refusal(job, job.profile.stabilizer_qubits)
        return not (too_wide or non_clifford(job.entry.routine))
    return name == "statevector" and not width_refusal(job, job.profile.statevector_qubits)
