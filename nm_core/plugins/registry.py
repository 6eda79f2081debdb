"""Finds plugins and what they offer. Each is imported only when a search gets as far as it."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib import metadata
from typing import Any, TypeVar

import pluggy
from msgspec import Struct
from msgspec.structs import replace

from nm_core.diagnostics import CompileError, Phrase, error, phrase, suggestion
from nm_core.plugins import first_party, hooks
from nm_core.plugins.backend import Backend
from nm_core.plugins.descriptors import Parser, Promise, Prover
from nm_core.plugins.exporter import Exporter
from nm_core.plugins.loading import Offer, kind_noun
from nm_core.plugins.passes import STAGES, Pass

T = TypeVar("T", bound=Offer)

_DESCRIPTORS = (Pass, Parser, Prover, Promise, Exporter, Backend)
_HOOKS = tuple(f"nm_{stage}" for stage in (*STAGES, "backend"))


class Plugin(Struct):
    name: str
    distribution: str
    loader: Callable[[], object]
    installation: metadata.Distribution | None = None
    """`None` for a plugin that was given to the compiler."""
    offers: tuple[Any, ...] | None = None
    """`None` until it is loaded."""
    fault: Phrase | str = ""
    failure: BaseException | None = None

    def refusal(self) -> CompileError:
        """Says why it is of no use. With NM_TRACEBACK set, this raises what loading it raised."""
        if isinstance(self.failure, _Unfit):
            return error("plugin.unfit", plugin=self.distribution, reason=self.fault)
        if self.failure and os.environ.get("NM_TRACEBACK"):
            raise self.failure
        return error("plugin.broken", plugin=self.distribution, reason=self.fault)


class _Unfit(Exception):
    """A plugin that imports, but does not keep to the interface."""


class Registry:
    """The plugins of one compiler: the installed ones, and any modules or objects given."""

    def __init__(self, extra: Iterable[object] = (), strangers: bool = True) -> None:
        installed = [
            Plugin(point.name, name, point.load, point.dist)
            for name, point in _entry_points(*sys.path)
        ]
        self._own = [p for p in installed if first_party.is_first_party(p.distribution)]
        self._others = [p for p in installed if strangers and p not in self._own]
        given = [self._loaded(_given(plugin)) for plugin in extra]
        for plugin in given:
            # The caller asked for this one by hand, so its fault is not to be passed over.
            if plugin.fault:
                raise plugin.refusal()
        self._others += given

    @property
    def plugins(self) -> list[Plugin]:
        """Every plugin, loaded."""
        return [self._loaded(plugin) for plugin in self._own + self._others]

    def offers(self, kind: type[T]) -> list[T]:
        return [offer for plugin in self.plugins for offer in self._offered(plugin, kind)]

    def own(self, kind: type[T], matches: Callable[[T], bool]) -> T | None:
        """The first matching offer of this repository's distributions."""
        offers = (offer for plugin in self._own for offer in self._offered(plugin, kind))
        return next(filter(matches, offers), None)

    def search(self, kind: type[T], matches: Callable[[T], bool]) -> T | None:
        """Our own matching offer, or else the only one: no stranger takes over a name of ours."""
        if own := self.own(kind, matches):
            return own
        found = list(filter(matches, self.offers(kind)))
        if len(found) > 1:
            first, second = (f"`{offer.name}` ({offer.plugin})" for offer in found[:2])
            raise error("plugin.same-name", first=first, second=second)
        return found[0] if found else None

    def find(self, kind: type[T], name: str) -> T:
        """The offer of a name, or an error that says why there is none."""
        if found := self.search(kind, lambda offer: offer.name == name):
            return found
        raise self._absence(kind, name)

    def _absence(self, kind: type[Offer], name: str) -> CompileError:
        noun = kind_noun(kind)
        distribution = first_party.OFFERED_BY.get((kind.__name__, name))
        broken = [plugin for plugin in self.plugins if plugin.fault]
        for plugin in broken:
            if plugin.distribution == distribution or plugin.name == name:
                return plugin.refusal()
        if distribution:
            command = first_party.install_command(distribution)
            return error("plugin.not-installed", kind=noun, name=name, command=command)
        known = {offer.name for offer in self.offers(kind)}
        known |= {name for owner, name in first_party.OFFERED_BY if owner == kind.__name__}
        close = suggestion(name, known)
        listed = ", ".join(sorted(known))
        names = ", ".join(plugin.distribution for plugin in broken)
        aside = names and phrase("plugin.perhaps-broken", plugins=names)
        return error(
            "plugin.unknown", kind=noun, name=name, suggestion=close, known=listed, aside=aside
        )

    def _offered(self, plugin: Plugin, kind: type[T]) -> list[T]:
        return [offer for offer in self._loaded(plugin).offers or () if isinstance(offer, kind)]

    def _loaded(self, plugin: Plugin) -> Plugin:
        if plugin.offers is None:
            try:
                plugin.offers = _offers_of(plugin)
            except (Exception, SystemExit) as failure:
                plugin.offers, plugin.failure = (), failure
                described = f"{type(failure).__name__}: {failure}"
                plugin.fault = failure.args[0] if isinstance(failure, _Unfit) else described
        return plugin


def _offers_of(plugin: Plugin) -> tuple[Any, ...]:
    module = plugin.loader()
    _check_version(plugin, getattr(module, "NM_API", None))
    is_ours = plugin.installation and first_party.is_first_party(plugin.distribution)
    return (_collect_once if is_ours else _collect)(module, plugin.name, plugin.distribution)


def _collect(module: object, name: str, distribution: str) -> tuple[Any, ...]:
    # With a manager to itself, a plugin can neither wrap another's hooks nor break them.
    manager = pluggy.PluginManager(hooks.GROUP)
    manager.add_hookspecs(hooks)
    manager.register(module, name)
    _check_hooks(module, {hook.name for hook in manager.get_hookcallers(module) or ()})
    offers = []
    for stage, hook in zip((*STAGES, None), _HOOKS, strict=True):
        for returned in getattr(manager.hook, hook)():
            for offer in [returned] if isinstance(returned, _DESCRIPTORS) else returned:
                if not isinstance(offer, _DESCRIPTORS):
                    found = type(offer).__name__
                    raise _Unfit(phrase("plugin.not-a-descriptor", hook=hook, found=found))
                placed = {"stage": stage} if isinstance(offer, Pass) and stage else {}
                offers.append(replace(offer, plugin=distribution, **placed))
    return tuple(offers)


_collect_once = cache(_collect)
"""Our own hooks return constants, and calling them takes as long as a small compilation."""


def _check_version(plugin: Plugin, declared: object) -> None:
    if declared is None:
        # One that is given, and not installed, is part of the caller's own script.
        if plugin.installation:
            raise _Unfit(phrase("plugin.no-version", ours=hooks.API_VERSION))
    elif declared != hooks.API_VERSION:
        raise _Unfit(phrase("plugin.other-version", theirs=repr(declared), ours=hooks.API_VERSION))


def _check_hooks(module: object, implemented: set[str]) -> None:
    for name in sorted(implemented.difference(_HOOKS)):
        raise _Unfit(phrase("plugin.unknown-hook", hook=name, known=", ".join(_HOOKS)))
    for name in _HOOKS:
        if name not in implemented and hasattr(module, name):
            raise _Unfit(phrase("plugin.unmarked-hook", hook=name))


def _given(plugin: object) -> Plugin:
    name = getattr(plugin, "__name__", type(plugin).__name__)
    return Plugin(name, name, lambda: plugin)


@lru_cache(maxsize=4)
def _entry_points(*search_path: str) -> tuple[tuple[str, metadata.EntryPoint], ...]:
    """What is installed on a path, the root first. Scanning outlasts a small compilation."""
    points = [
        (point.dist.name if point.dist else point.name, point)
        for point in metadata.entry_points(group=hooks.GROUP)
    ]
    root = first_party.ROOT_DISTRIBUTION
    return tuple(sorted(points, key=lambda pair: (pair[0] != root, pair[0], pair[1].name)))
