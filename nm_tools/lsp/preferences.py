"""What a client asks for, in `initializationOptions.nm` or in its settings under `nm`."""

from typing import Literal

import msgspec

from nm_core.diagnostics import error
from nm_core.diagnostics.wording import Language, language_of
from nm_core.options import resolve_options
from nm_tools.worker import Message, Request


class Preferences(msgspec.Struct, frozen=True, rename="camel"):
    experimental: bool | dict[str, bool] = False
    profile: Literal["full", "frozen"] | None = None
    lang: str | None = None
    lint: bool = True
    enable_feature_command: bool = False
    """Whether the client has the command `nm.enableFeature`, for a quick fix to call."""

    @property
    def language(self) -> Language:
        return language_of(self.lang or "")

    def fields(self) -> Message:
        """As the fields of a worker's request."""
        return {"experimental": self.experimental, "profile": self.profile, "lang": self.lang}

    def effective(self) -> dict[str, object]:
        """The state for a file that no nm.toml governs."""
        return resolve_options(**Request(**self.fields()).settings()).to_json()

    def updated(self, options: object) -> "Preferences":
        """With what a client's options hold under `nm`. A bad value raises `CompileError`."""
        given = options.get("nm") if isinstance(options, dict) else None
        try:
            merged = msgspec.to_builtins(self) | msgspec.convert(given or {}, dict[str, object])
            updated = msgspec.convert(merged, Preferences)
        except msgspec.ValidationError as fault:
            raise error("server.bad-options", reason=fault) from None
        updated.effective()
        return updated
