"""The messages between a worker and its callers: one JSON object a line."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from nm_core.diagnostics import diagnostic
from nm_core.diagnostics.wording import Language, language_of, phrase, worded
from nm_core.features import FEATURES, enable
from nm_core.options import Settings

Message = dict[str, Any]
Failure = Literal[
    "malformed", "unknown-op", "too-large", "cancelled", "superseded", "timeout", "memory", "crash"
]

TIME_LIMIT = 120.0
OUT_OF_MEMORY = 12
"""The exit status of a child that has reached its limit."""

OPERATIONS: Mapping[str, str] = {
    name: f"nm_tools.worker.operations:{name}"
    for name in ("check", "run", "verify", "export", "simon", "estimate", "explain", "draw", "test")
}
"""Each as `module:function`. The function takes a `Request` of its own type, and a `Session`."""


class Envelope(Struct, frozen=True, rename="camel"):
    """The fields of a request that say how to handle it. The rest are the operation's."""

    op: str
    id: int | str | None = None
    channel: str | None = None
    """A request supersedes any unanswered one on its channel."""
    time_limit: Annotated[float, Meta(gt=0)] | None = None
    lang: str | None = None
    """The operation has this one too."""


class Request(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    """What every operation takes."""

    experimental: Annotated[
        bool | dict[str, bool],
        Meta(description=f"true for every feature, or a switch for any of {', '.join(FEATURES)}."),
    ] = False
    profile: Annotated[
        Literal["full", "frozen"] | None,
        Meta(description="The table of limits. The default is nm.toml's, else full."),
    ] = None
    lang: Annotated[str | None, Meta(description="Of messages: en or tr.")] = None

    @property
    def language(self) -> Language:
        return language_of(self.lang or "")

    def mistake(self, key: str) -> ValueError:
        """For `__post_init__` to raise, which makes the request malformed."""
        return ValueError(worded(phrase(key), self.language))

    def settings(self) -> Settings:
        wanted = self.experimental
        if isinstance(wanted, bool):
            return Settings(experimental=wanted, profile=self.profile)
        # A misspelt feature is refused even where it is switched off.
        enable(wanted)
        return Settings(experimental=[n for n, on in wanted.items() if on], profile=self.profile)


class Reply(Struct, frozen=True):
    """A reply as its line, so that a server can pass a large result on without reading it."""

    line: bytes
    failure: Failure | None

    @classmethod
    def to(cls, name: object, body: bytes) -> "Reply":
        """`body` is an encoded `result` or `error`, and `name` the request's `id`."""
        kind = json.loads(body)["error"]["kind"] if body.startswith(b'{"error"') else None
        return cls(b'{"id":%s,%s' % (json.dumps(name).encode(), memoryview(body)[1:]), kind)

    def read(self) -> Message:
        message: Message = json.loads(self.line)
        return message


def failure(kind: Failure, language: Language = "en", /, **arguments: object) -> bytes:
    """The body of the reply to a request that has no result."""
    found = diagnostic(f"server.{kind}", **arguments).in_language(language)
    error = {"kind": kind, "code": found.code, "message": found.message, "hint": found.hint}
    return encode({"error": error})


def language_in(fields: Mapping[str, object]) -> Language:
    """The language that a request asks for, however malformed the rest of it is."""
    return language_of(str(fields.get("lang")))


def encode(message: object) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"
