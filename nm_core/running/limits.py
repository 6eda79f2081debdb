"""How much memory a run may take, and the refusals that follow from it."""

import os
from collections.abc import Iterator
from functools import lru_cache
from time import monotonic

from nm_core.diagnostics import CompileError, Phrase, error, phrase
from nm_core.plugins.backend import Job, Refusal

_UNITS = ("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
_ASSUMED_MEMORY = 8 << 30
_INTERPRETER_BYTES = 192 << 20


def usable_memory(root: str = "") -> int:
    """The bytes that a run may take: the least of the machine's, the container's and `ulimit`'s."""
    least = min(_system_memory(root, int(monotonic())), *_process_limits())
    return max(least - _INTERPRETER_BYTES, least // 4)


@lru_cache(maxsize=1)
def _system_memory(root: str, second: int) -> int:
    """Read once a second, since it takes as long as a small run."""
    return min([_machine_memory(root), *_container_limits(root)])


def _machine_memory(root: str) -> int:
    for line in _lines(f"{root}/proc/meminfo"):
        if line.startswith("MemAvailable:"):
            return int(line.split()[1]) << 10
    if hasattr(os, "sysconf"):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return _ASSUMED_MEMORY


def _container_limits(root: str) -> Iterator[int]:
    """The limit of this process's control group and of each above it, in either version."""
    for line in _lines(f"{root}/proc/self/cgroup"):
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            folders = group.rstrip("/").split("/")
            for depth in range(len(folders)):
                folder = "/".join(folders[: depth + 1])
                limit = _lines(f"{root}/sys/fs/cgroup/{controllers}{folder}/{name}")
                yield from (int(text) for text in limit if text.isdigit())


def _process_limits() -> list[int]:
    if os.name != "posix":
        return [1 << 62]
    import resource

    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return [limit if limit > 0 else 1 << 62 for limit in limits]


def _lines(path: str) -> list[str]:
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read()).splitlines()
    except OSError:
        return []


def size_text(size: int) -> str:
    unit = max(size.bit_length() - 1, 0) // 10
    if unit >= len(_UNITS):
        return f"2^{size.bit_length() - 1} B"
    return f"{size / (1 << 10 * unit):.1f}".removesuffix(".0") + f" {_UNITS[unit]}"


def width_refusal(job: Job, ceiling: int | None) -> Refusal | None:
    if ceiling is None or job.width <= ceiling:
        return None
    profile = job.profile.name
    return Refusal(phrase("exec.too-wide", qubits=job.width, limit=ceiling, profile=profile))


def memory_refusal(job: Job, qubits: int, needed: int) -> Refusal | None:
    if needed <= job.memory:
        return None
    sizes = {"needed": size_text(needed), "available": size_text(job.memory)}
    return Refusal(phrase("exec.too-large", qubits=qubits, **sizes))


def check_result_size(job: Job, rows: int, characters: int) -> None:
    """Refuses a result of so many different rows that there is no room to hold and print them."""
    check_result_bytes(job, rows * (characters * 3 + 160))


def check_result_bytes(job: Job, needed: int) -> None:
    if needed > job.memory:
        sizes = {"needed": size_text(needed), "available": size_text(job.memory)}
        raise error("exec.result-too-large", job.entry.routine.span, **sizes)


def cannot_run(job: Job, reasons: dict[str, Phrase | str], advice: Phrase) -> CompileError:
    """NM-EXEC-001, with a line for each backend that was asked."""
    lines = [phrase("exec.refused-by", backend=name, reason=why) for name, why in reasons.items()]
    listed = lines[0]
    for line in lines[1:]:
        listed = phrase("exec.lines", first=listed, second=line)
    at = job.entry.routine.span
    return error("exec.cannot-run", at, name=job.entry.name, reasons=listed, advice=advice)
