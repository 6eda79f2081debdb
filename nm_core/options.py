"""The settings of one compilation: the nearest `nm.toml`, with the caller's on top."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from msgspec import Struct

from nm_core.diagnostics import error, suggestion
from nm_core.features import FEATURES, Feature, enable
from nm_core.plugins.passes import Pass, PassEdits, PassRun
from nm_core.profiles import PROFILES, Profile
from nm_core.project import Project, find_project

Parameter = float | str | Sequence[float]
"""The value of a `param`: numbers, or N/M text such as `PI / 4` or `[0.1, 0.2]`."""


class Settings(TypedDict, total=False):
    """The keyword arguments that every compiling function takes."""

    experimental: bool | str | Iterable[str]
    profile: str | None
    params: Mapping[str, Parameter]
    add_passes: Sequence[Pass | str]
    replace_passes: Mapping[str, Pass | str]
    drop_passes: Sequence[str]
    pass_options: Mapping[str, Mapping[str, object]]
    verify_each: bool
    print_after: Sequence[str]
    on_pass: Callable[[PassRun], object]


class Options(Struct, frozen=True):
    features: frozenset[str]
    profile: Profile
    project: Project
    params: Mapping[str, Parameter]
    passes: PassEdits
    verify_each: bool = False
    """Whether to prove, after each rewrite, that every routine is unchanged."""
    print_after: tuple[str, ...] = ()
    """The passes whose results go to stderr."""
    on_pass: Callable[[PassRun], object] | None = None

    def has(self, feature: Feature) -> bool:
        return feature.name in self.features

    def to_json(self) -> dict[str, object]:
        features = {name: name in self.features for name in FEATURES}
        return {"features": features, "profile": self.profile.name}


def resolve_options(path: Path | None = None, **settings: Unpack[Settings]) -> Options:
    """The options for the file at `path`. Settings add features, and override the profile."""
    if unknown := settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    project = find_project(path) if path else Project()
    profile = settings.get("profile") or project.profile
    if profile not in PROFILES:
        close = suggestion(profile, PROFILES)
        raise error("config.unknown-profile", name=profile, suggestion=close)
    return Options(
        features=enable(project.features) | enable(settings.get("experimental", False)),
        profile=PROFILES[profile],
        project=project,
        params=settings.get("params", {}),
        passes=_edits(project.passes, settings),
        verify_each=settings.get("verify_each", project.verify_each),
        print_after=_listed(settings.get("print_after", ())),
        on_pass=settings.get("on_pass"),
    )


def _edits(filed: PassEdits, settings: Settings) -> PassEdits:
    given = settings.get("pass_options", {})
    overridden = {f"{name}.{option}" for name, options in given.items() for option in options}
    added = _listed(settings.get("add_passes", ()))
    at_hand = {step.name for step in added if isinstance(step, Pass)}
    return PassEdits(
        add=(*(name for name in filed.add if name not in at_hand), *added),
        replace={**filed.replace, **settings.get("replace_passes", {})},
        drop=(*filed.drop, *_listed(settings.get("drop_passes", ()))),
        options={
            name: {**filed.options.get(name, {}), **given.get(name, {})}
            for name in (*filed.options, *given)
        },
        places={key: span for key, span in filed.places.items() if key not in overridden},
    )


def _listed(items: Any) -> tuple[Any, ...]:
    """One name or one pass may stand for a list of it."""
    return (items,) if isinstance(items, str | Pass) else tuple(items)
