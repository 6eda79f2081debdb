"""Holds the child process to its limit on memory."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from nm_tools.worker.protocol import OUT_OF_MEMORY

_BETWEEN_LOOKS = 0.01
"""In seconds of processor time, so an idle child sleeps."""
_MARGIN = 32 << 20
"""More than small objects can take between two looks."""


def limit_memory(memory: int) -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        memory = min(memory, soft) if soft > 0 else memory
        resource.setrlimit(resource.RLIMIT_DATA, (memory, hard))
    if sys.platform == "linux":
        _give_up_near(memory)


def give_up() -> NoReturn:
    """There may be no room even for the words of a refusal, so the parent gives them."""
    os._exit(OUT_OF_MEMORY)


def _give_up_near(memory: int) -> None:
    """Python aborts if small objects take the very last of it, as it cannot then raise an error."""
    sizes, most_pages = Path("/proc/self/statm"), (memory - _MARGIN) // os.sysconf("SC_PAGE_SIZE")

    def look(*_: object) -> None:
        if int(sizes.read_bytes().split()[5]) > most_pages:
            give_up()

    signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, _BETWEEN_LOOKS, _BETWEEN_LOOKS)
