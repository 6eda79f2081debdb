"""`nm worker`: requests and replies as JSON lines on two streams."""

import json
import threading
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import suppress
from typing import BinaryIO

import msgspec

from nm_core.profiles import FULL
from nm_tools.worker.client import Worker
from nm_tools.worker.protocol import Message, Reply, encode, failure

MOST_BYTES = 2 * FULL.source_bytes


class _Cancel(msgspec.Struct, forbid_unknown_fields=True):
    op: str
    target: int | str
    id: int | str | None = None


def serve(worker: Worker, requests: BinaryIO, replies: BinaryIO, limit: int = MOST_BYTES) -> None:
    """Returns once the requests have ended, and each has its reply."""
    lock = threading.Lock()

    def send(reply: Reply) -> None:
        # A caller that has stopped listening will close our input too.
        with lock, suppress(BrokenPipeError):
            replies.write(reply.line)
            replies.flush()

    for line in _lines(requests, limit):
        if line is None:
            send(Reply.to(None, failure("too-large", worker.language, limit=limit)))
            continue
        try:
            request = json.loads(line)
        except (ValueError, RecursionError) as fault:
            send(Reply.to(None, failure("malformed", worker.language, reason=fault)))
            continue
        if isinstance(request, dict) and request.get("op") == "cancel":
            send(Reply.to(request.get("id"), _cancel(request, worker)))
        else:
            worker.submit(request, send)
    wait([job.reply for job in worker.unanswered()])


def _cancel(request: Message, worker: Worker) -> bytes:
    try:
        target = msgspec.convert(request, _Cancel).target
    except (msgspec.ValidationError, UnicodeError) as fault:
        return failure("malformed", worker.language, reason=fault)
    stopped = [worker.cancel(job) for job in worker.unanswered() if job.envelope.id == target]
    return encode({"result": {"cancelled": any(stopped)}})


def _lines(stream: BinaryIO, limit: int) -> Iterator[bytes | None]:
    """The lines that are not blank, with `None` for each that is too long to keep."""
    while line := stream.readline(limit + 1):
        if len(line) > limit and not line.endswith(b"\n"):
            while (rest := stream.readline(1 << 20)) and not rest.endswith(b"\n"):
                pass
            yield None
        elif line.strip():
            yield line
