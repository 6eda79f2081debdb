"""Queues requests for a child process, and sees that each gets exactly one reply."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from typing import Self

import msgspec

from nm_core.diagnostics import phrase, suggestion
from nm_core.diagnostics.wording import language_of
from nm_core.running.limits import size_text, usable_memory
from nm_tools.worker.process import Ended, Process
from nm_tools.worker.protocol import (
    OPERATIONS,
    OUT_OF_MEMORY,
    TIME_LIMIT,
    Envelope,
    Failure,
    Message,
    Reply,
    encode,
    failure,
    language_in,
)

_ENVELOPE = frozenset(Envelope.__struct_encode_fields__) - {"lang"}


class Job:
    """One request. Its `reply` always comes, with a `result` or an `error`."""

    def __init__(self, envelope: Envelope, line: bytes = b"") -> None:
        self.envelope = envelope
        self.line = line
        self.reply: Future[Reply] = Future()
        # Only `Worker.cancel` may end it early.
        self.reply.set_running_or_notify_cancel()

    def failure(self, kind: Failure, **arguments: object) -> bytes:
        return failure(kind, language_of(self.envelope.lang or ""), **arguments)


class Worker:
    """Owns a child process, which takes one request at a time and is replaced if it dies.

    `operations` adds to the table, as `module:function`. With a `root`, paths are relative to that
    folder, and nothing outside it is read. `memory` is in bytes; the default is half of what is
    free. `defaults` are fields for the requests that lack them. Any thread may call any method.
    """

    def __init__(
        self,
        operations: Mapping[str, str] | None = None,
        *,
        root: Path | None = None,
        time_limit: float = TIME_LIMIT,
        memory: int | None = None,
        defaults: Mapping[str, object] | None = None,
    ) -> None:
        self._defaults = defaults or {}
        self.language = language_in(self._defaults)
        """That of a reply to what cannot be read as a request."""
        self.operations = {**OPERATIONS, **(operations or {})}
        self._root = root and root.resolve()
        self._time_limit = time_limit
        self._memory = memory or usable_memory() // 2
        self._queue: SimpleQueue[Job | None] = SimpleQueue()
        self._unanswered: set[Job] = set()
        self._channels: dict[str | None, Job] = {}
        self._is_closed = False
        # Replies are delivered under this, so that they are seen in the order of their making.
        self._lock = threading.RLock()
        self._process = Process(self._memory, self._root)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, request: object) -> Message:
        """The reply to a request."""
        job = self.submit(request)
        try:
            return job.reply.result().read()
        finally:
            self.cancel(job)

    async def ask(self, request: object) -> Message:
        """Like `call`. Cancelling the task cancels the request."""
        return (await self.relay(request)).read()

    async def relay(self, request: object) -> Reply:
        """Like `ask`, for a reply that is only to be passed on."""
        import asyncio

        job = self.submit(request)
        try:
            return await asyncio.wrap_future(job.reply)
        finally:
            self.cancel(job)

    def submit(self, request: object, on_reply: Callable[[Reply], object] | None = None) -> Job:
        """Queues a request, which may be any JSON value. `on_reply` must not wait on the worker."""
        job, refusal = self._job_for(request)
        if on_reply:
            job.reply.add_done_callback(lambda reply: on_reply(reply.result()))
        with self._lock:
            if not refusal and (channel := job.envelope.channel) is not None:
                if stale := self._channels.get(channel):
                    self._settle(stale, stale.failure("superseded"))
                self._channels[channel] = job
            self._unanswered.add(job)
            if refusal or self._is_closed:
                self._settle(job, refusal or job.failure("cancelled"))
            else:
                self._queue.put(job)
        return job

    def cancel(self, job: Job) -> bool:
        """Answers a request at once and stops its work. False if it was answered already."""
        return not job.reply.done() and self._settle(job, job.failure("cancelled"))

    def unanswered(self) -> list[Job]:
        with self._lock:
            return list(self._unanswered)

    def close(self) -> None:
        """Cancels what is unanswered, and ends the child."""
        with self._lock:
            self._is_closed = True
            for job in self.unanswered():
                self.cancel(job)
        self._queue.put(None)
        self._thread.join()

    def _job_for(self, request: object) -> tuple[Job, bytes | None]:
        fields = {**self._defaults, **request} if isinstance(request, dict) else {}
        try:
            envelope = msgspec.convert(fields or request, Envelope)
            own = {key: value for key, value in fields.items() if key not in _ENVELOPE}
            line = encode([self.operations.get(envelope.op), own])
        except (msgspec.ValidationError, RecursionError, UnicodeError) as fault:
            name = fields["id"] if type(fields.get("id")) in (int, str) else None
            return Job(Envelope("", name)), failure(
                "malformed", language_in(fields or self._defaults), reason=fault
            )
        if envelope.op not in self.operations:
            close, known = suggestion(envelope.op, self.operations), ", ".join(self.operations)
            job, op = Job(envelope), envelope.op[:100]
            return job, job.failure("unknown-op", op=op, suggestion=close, known=known)
        return Job(envelope, line), None

    def _settle(self, job: Job, body: bytes) -> bool:
        with self._lock:
            if job not in self._unanswered:
                return False
            self._unanswered.remove(job)
            if self._channels.get(job.envelope.channel) is job:
                del self._channels[job.envelope.channel]
            job.reply.set_result(Reply.to(job.envelope.id, body))
            self._process.wake()
            return True

    def _serve(self) -> None:
        while job := self._queue.get():
            try:
                if not job.reply.done():
                    self._carry_out(job)
            except (Ended, OSError) as ending:
                self._settle(job, self._last_words(job, ending))
                self._process.kill()
        self._process.kill()

    def _last_words(self, job: Job, ending: Ended | OSError) -> bytes:
        if isinstance(ending, OSError):
            return job.failure("crash", reason=ending)
        if ending.status == OUT_OF_MEMORY:
            return job.failure("memory", limit=size_text(self._memory))
        return job.failure("crash", reason=phrase("server.exit-status", status=ending.status))

    def _carry_out(self, job: Job) -> None:
        if not self._process.is_alive:
            self._process.kill()
            self._process = Process(self._memory, self._root)
        process = self._process
        # Starting up is not held against a request's own limit.
        if not process.is_ready and not self._await_line(job, TIME_LIMIT):
            return
        process.is_ready = True
        process.send(job.line)
        limit = min(self._time_limit, job.envelope.time_limit or self._time_limit)
        if not (line := self._await_line(job, limit)):
            if not self._is_closed:
                process.interrupt()
            return
        self._settle(job, line)
        if job.reply.result().failure == "crash":
            process.kill()

    def _await_line(self, job: Job, seconds: float) -> bytes | None:
        """The child's next line, unless the job is answered or out of time first."""
        deadline = monotonic() + seconds
        while not job.reply.done():
            if line := self._process.receive(deadline - monotonic()):
                return line
            if monotonic() >= deadline:
                self._settle(job, job.failure("timeout", seconds=seconds))
        return None
