"""What the subcommands that start a server have in common."""

from importlib.util import find_spec
from typing import Annotated

import typer

from nm_core.diagnostics import error
from nm_core.diagnostics.wording import Language
from nm_core.options import Settings
from nm_core.plugins.first_party import extra_command
from nm_tools.usage import Misuse

TimeLimit = Annotated[
    float, typer.Option(metavar="SECONDS", min=0.001, help="The time that one request may take.")
]
MemoryLimit = Annotated[
    int | None,
    typer.Option(metavar="MIB", min=256, max=1 << 32, help="The default is half of what is free."),
]


def request_defaults(settings: Settings, language: Language) -> dict[str, object]:
    """A server's flags as request fields, for the requests that leave them out."""
    own = {"experimental", "profile"}
    if unusable := [name for name, value in settings.items() if value and name not in own]:
        raise Misuse("usage.not-for-servers", setting=unusable[0])
    features = settings.get("experimental") or ()
    assert not isinstance(features, bool)
    return {
        "experimental": dict.fromkeys(features, True),
        "profile": settings.get("profile"),
        "lang": language,
    }


def require_library(name: str, command: str) -> None:
    """Refuses with the command that installs the extra `tools`, if a library is missing."""
    if find_spec(name) is None:
        raise error(
            "server.missing-library", command=command, name=name, install=extra_command("tools")
        )
