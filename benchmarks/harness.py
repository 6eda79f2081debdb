"""What the benchmarks share: timing, a capped child process for peers, and tables."""

import os
import platform
import resource
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

PEER_MEMORY = 8 << 30


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of some runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def memory_cap(memory: int) -> Callable[[], None]:
    """For a child's `preexec_fn`."""
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


def run_capped(command: Sequence[str], timeout: float, memory: int = PEER_MEMORY) -> str | None:
    """What a command prints, or `None` if it fails or runs out of time or memory."""
    cap = memory_cap(memory)
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=timeout, preexec_fn=cap, check=True
        )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        return None
    return done.stdout


def print_machine() -> None:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    model = models[0] if models else platform.machine()
    print(f"{model}, {os.cpu_count()} cores, Python {platform.python_version()}\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is measured."""
    print("| " + " | ".join(header) + " |")
    print("|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
