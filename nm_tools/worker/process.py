"""The parent's end of one child process."""

import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic

_GRACE = 0.5
"""The seconds in which a child must drop a request, before it is killed."""
_BETWEEN_SIGNALS = 0.02


class Ended(Exception):
    """The child is gone."""

    def __init__(self, status: int) -> None:
        self.status = status


class Process:
    def __init__(self, memory: int, root: Path | None) -> None:
        # -P: a Python file in the user's folder must not stand in for a library.
        command = [sys.executable, "-P", "-m", "nm_tools.worker.child", str(memory)]
        self._child = subprocess.Popen(
            [*command, str(root or "")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=root,
            # Ctrl-C is for the parent to handle.
            start_new_session=True,
        )
        self._lines: SimpleQueue[bytes | Ended | None] = SimpleQueue()
        self.is_ready = False
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def send(self, line: bytes) -> None:
        assert self._child.stdin
        # If the child is gone, `receive` says so.
        with suppress(OSError):
            self._child.stdin.write(line)
            self._child.stdin.flush()

    def receive(self, seconds: float) -> bytes | None:
        """The next line, or `None` after so long or after a `wake`."""
        try:
            line = self._lines.get(timeout=min(max(seconds, 0), threading.TIMEOUT_MAX))
        except Empty:
            return None
        if isinstance(line, Ended):
            raise line
        return line

    def wake(self) -> None:
        self._lines.put(None)

    def interrupt(self) -> None:
        """Stops the request in hand: gently if the child heeds, and otherwise by killing it."""
        deadline = monotonic() + _GRACE
        with suppress(Ended):
            while monotonic() < deadline:
                if sys.platform != "win32":
                    self._child.send_signal(signal.SIGUSR1)
                if self.receive(_BETWEEN_SIGNALS):
                    return
        self.kill()

    def kill(self) -> None:
        assert self._child.stdin
        self._child.kill()
        self._child.wait()
        with suppress(OSError):
            self._child.stdin.close()

    def _listen(self) -> None:
        assert self._child.stdout
        with self._child.stdout as replies:
            for line in replies:
                if line.endswith(b"\n"):
                    self._lines.put(line)
        self._lines.put(Ended(self._child.wait()))
