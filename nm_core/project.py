"""Finding and reading `nm.toml`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from os.path import lexists, realpath
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from nm_core.diagnostics import error, suggestion
from nm_core.features import FEATURES
from nm_core.files import read_source
from nm_core.plugins.passes import PassEdits
from nm_core.profiles import PROFILES
from nm_core.source import Source, Span

T = TypeVar("T")

_MOST_BYTES = 1 << 20


class Project(msgspec.Struct, frozen=True):
    root: Path | None = None
    """The folder of `nm.toml`, or else of the entry file. Imports start from it."""
    features: tuple[str, ...] = ()
    profile: str = "full"
    passes: PassEdits = PassEdits()
    trusted_keys: tuple[str, ...] = ()
    """The public keys whose signatures on packages count."""
    verify_each: bool = False
    backend_options: Mapping[str, Mapping[str, object]] = {}
    """By the name of the backend."""


def find_project(path: Path) -> Project:
    """The project of the nearest `nm.toml` at or above a file."""
    for folder in Path(realpath(path)).parents:
        # One that cannot be read is an error: without it, its profile and keys would not count.
        if lexists(folder / "nm.toml"):
            if folder.is_relative_to(Path.cwd()):
                folder = folder.relative_to(Path.cwd())
            return _read_project(Table.read(folder / "nm.toml"), folder)
    return Project(path.parent)


def _read_project(top: "Table", root: Path) -> Project:
    top.allow("experimental", "profile", "passes", "packages", "backends")
    packages = top.table("packages").allow("trusted-keys")
    experimental = top.table("experimental").allow(*FEATURES, "profile")
    passes = top.table("passes").allow("add", "replace", "drop", "options", "verify-each")
    # A `profile` line typed below the `[experimental]` header belongs to that table.
    profile = top.get("profile", str, experimental.get("profile", str, "full"))
    if profile != experimental.get("profile", str, profile):
        raise error("config.two-profiles", top.locate("profile"))
    if profile not in PROFILES:
        close = suggestion(profile, PROFILES)
        raise error("config.unknown-profile", top.locate("profile"), name=profile, suggestion=close)
    return Project(
        root=root,
        features=tuple(name for name in FEATURES if experimental.get(name, bool, False)),
        profile=profile,
        trusted_keys=packages.get("trusted-keys", tuple[str, ...], ()),
        passes=_read_edits(passes),
        verify_each=passes.get("verify-each", bool, False),
        backend_options=top.tables("backends"),
    )


def _read_edits(passes: "Table") -> PassEdits:
    add, drop = (passes.get(key, tuple[str, ...], ()) for key in ("add", "drop"))
    replace, options = passes.get("replace", dict[str, str], {}), passes.tables("options")
    names = *add, *drop, *replace, *replace.values(), *options
    places = {name: passes.locate(name) for name in names}
    for name, values in options.items():
        places |= {f"{name}.{option}": passes.locate(option) for option in values}
    return PassEdits(add, replace, drop, options, places)


class Table:
    """A TOML table whose every complaint names the key and shows its line."""

    def __init__(self, values: Mapping[str, Any], source: Source) -> None:
        self.values = values
        self.source = source

    @classmethod
    def read(cls, path: Path, wanted_at: Span | None = None) -> "Table":
        import tomllib

        source = read_source(path, _MOST_BYTES, wanted_at)
        try:
            return cls(tomllib.loads(source.text), source)
        except (ValueError, RecursionError) as failure:
            span = _failed_at(source, failure)
            if span.text.isascii():
                raise error("config.not-toml", span, reason=failure) from None
            raise error("config.stray-character", span, number=ord(span.text)) from None

    def allow(self, *keys: str) -> "Table":
        for key in self.values:
            if key not in keys:
                close, known = suggestion(key, keys), ", ".join(keys)
                raise error(
                    "config.unknown-key", self.locate(key), key=key, suggestion=close, known=known
                )
        return self

    def get(self, key: str, kind: type[T], default: T) -> T:
        if key not in self.values:
            return default
        try:
            return msgspec.convert(self.values[key], kind)
        except msgspec.ValidationError as failure:
            raise error("config.wrong-type", self.locate(key), key=key, reason=failure) from None

    def table(self, key: str) -> "Table":
        return Table(self.get(key, dict[str, Any], {}), self.source)

    def tables(self, key: str) -> dict[str, Mapping[str, Any]]:
        """A table of tables, whatever their keys."""
        outer = self.table(key)
        return {name: outer.table(name).values for name in outer.values}

    def locate(self, key: str) -> Span:
        # tomllib keeps no positions, so this is the key's first use outside a comment.
        start = _first_uses(self.source).get(key)
        return Span(self.source, *((0, 0) if start is None else (start, start + len(key))))


@lru_cache(maxsize=1)
def _first_uses(source: Source) -> dict[str, int]:
    """The offset of each bare word, and of each quoted text."""
    uses: dict[str, int] = {}
    for token in re.finditer(r"""#.*|([\w-]+)|"([^"\n]*)"|'([^'\n]*)'""", source.text):
        if group := token.lastindex:
            uses.setdefault(token[group], token.start(group))
    return uses


def _failed_at(source: Source, failure: Exception) -> Span:
    position = re.search(r"at line (\d+), column (\d+)", str(failure))
    if not position:
        return Span(source, len(source.text), len(source.text))
    earlier = source.text.split("\n")[: int(position[1]) - 1]
    offset = sum(len(line) + 1 for line in earlier) + int(position[2]) - 1
    return Span(source, offset, offset + 1)
