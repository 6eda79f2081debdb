"""Finds plugins and what they offer. Each is imported only when a search gets as far as it."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import metadata
from typing import Any, TypeVar

import pluggy
from msgspec import Struct
from msgspec.structs import replace

from nm_core.diagnostics import CompileError, error, suggestion
from nm_core.pipeline.passes import STAGES, Pass
from nm_core.plugins import first_party, hooks
from nm_core.plugins.loading import Offer

T = TypeVar("T", bound=Offer)


class Plugin(Struct):
    name: str
    distribution: str
    loader: Callable[[], object]
    offers: list[Any] | None = None
    """`None` until it is loaded."""
    fault: str = ""


class Registry:
    """The plugins of one compiler: the installed ones, and any modules or objects given."""

    def __init__(self, extra: Iterable[object] = (), strangers: bool = True) -> None:
        self._manager = pluggy.PluginManager(hooks.GROUP)
        self._manager.add_hookspecs(hooks)
        installed = [Plugin(point.name, name, point.load) for name, point in _entry_points()]
        self._own = [p for p in installed if first_party.is_first_party(p.distribution)]
        self._others = [p for p in installed if strangers and p not in self._own]
        self._others += map(_given, extra)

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
        noun = kind.__name__.lower()
        distribution = first_party.OFFERED_BY.get((kind.__name__, name))
        for plugin in self.plugins:
            if plugin.fault and (plugin.distribution == distribution or plugin.name == name):
                return error("plugin.broken", plugin=plugin.distribution, reason=plugin.fault)
        if distribution:
            command = first_party.install_command(distribution)
            return error("plugin.not-installed", kind=noun, name=name, command=command)
        known = {offer.name for offer in self.offers(kind)}
        known |= {name for owner, name in first_party.OFFERED_BY if owner == kind.__name__}
        close = suggestion(name, known)
        listed = ", ".join(sorted(known))
        return error("plugin.unknown", kind=noun, name=name, suggestion=close, known=listed)

    def _offered(self, plugin: Plugin, kind: type[T]) -> list[T]:
        return [offer for offer in self._loaded(plugin).offers or () if isinstance(offer, kind)]

    def _loaded(self, plugin: Plugin) -> Plugin:
        if plugin.offers is None:
            try:
                plugin.offers = self._collect(plugin)
            except Exception as failure:
                plugin.offers, plugin.fault = [], f"{type(failure).__name__}: {failure}"
        return plugin

    def _collect(self, plugin: Plugin) -> list[Any]:
        earlier = self._manager.get_plugins()
        self._manager.register(plugin.loader(), f"{plugin.distribution}:{plugin.name}:{id(plugin)}")
        offers = []
        for stage in (*STAGES, "backend"):
            for returned in self._manager.subset_hook_caller(f"nm_{stage}", earlier)():
                for offer in returned:
                    placed = {"stage": stage} if isinstance(offer, Pass) and stage in STAGES else {}
                    offers.append(replace(offer, plugin=plugin.distribution, **placed))
        return offers


def _given(plugin: object) -> Plugin:
    name = getattr(plugin, "__name__", type(plugin).__name__)
    return Plugin(name, name, lambda: plugin)


@cache
def _entry_points() -> tuple[tuple[str, metadata.EntryPoint], ...]:
    """What is installed, the root first. Scanning takes longer than compiling a small program."""
    points = [
        (point.dist.name if point.dist else point.name, point)
        for point in metadata.entry_points(group=hooks.GROUP)
    ]
    root = first_party.ROOT_DISTRIBUTION
    return tuple(sorted(points, key=lambda pair: (pair[0] != root, pair[0], pair[1].name)))
