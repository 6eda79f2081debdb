"""The child process: `python -m nm_tools.worker.child MEMORY [ROOT]`.

It says `{}` once it is ready, and then answers each `[operation, fields]` line with one line.
"""

import gc
import json
import os
import signal
import sys
import threading
import traceback
from pathlib import Path
from queue import SimpleQueue
from types import FrameType
from typing import BinaryIO

from nm_tools.worker.dispatch import answer
from nm_tools.worker.memory import give_up, limit_memory
from nm_tools.worker.protocol import encode, failure, language_in
from nm_tools.worker.session import Session


class _Interrupted(BaseException):
    """Unwinds a cancelled request, so that the process and its proofs outlive it."""


class _Child:
    def __init__(self, root: Path | None) -> None:
        self._session = Session(root)
        self._is_working = False

    def interrupt(self, _: int, frame: FrameType | None) -> None:
        # A half-imported library would stay broken. The parent asks again, and in the end kills.
        files = (caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
        if self._is_working and not any("importlib._bootstrap" in file for file in files):
            self._is_working = False
            raise _Interrupted

    def reply(self, line: bytes) -> bytes:
        operation, fields = json.loads(line)
        language = language_in(fields)
        try:
            self._is_working = True
            try:
                return answer(operation, fields, self._session)
            finally:
                self._is_working = False
        except _Interrupted:
            return failure("cancelled", language)
        except MemoryError:
            give_up()
        except Exception as fault:
            if os.environ.get("NM_TRACEBACK"):
                traceback.print_exc()
            return failure("crash", language, reason=f"{type(fault).__name__}: {fault}")


def _listen(requests: BinaryIO, lines: SimpleQueue[bytes]) -> None:
    """Ends the process when the parent goes, even in the middle of a request."""
    try:
        for line in requests:
            lines.put(line)
    finally:
        os._exit(0)


def main(memory: str, root: str = "") -> None:
    # Whatever a plugin prints must not pass for a reply.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    child = _Child(Path(root) if root else None)
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR1, child.interrupt)
    lines: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, lines), daemon=True).start()
    limit_memory(int(memory))
    gc.freeze()
    reply = encode({})
    while True:
        replies.write(reply)
        replies.flush()
        reply = child.reply(lines.get())


if __name__ == "__main__":
    main(*sys.argv[1:])
