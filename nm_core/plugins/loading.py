"""Calling into plugins, so that their faults stay theirs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Protocol

from nm_core.diagnostics import CompileError, Phrase, error, phrase
from nm_core.plugins.passes import Function


class Offer(Protocol):
    """Any descriptor that a hook returns."""

    @property
    def name(self) -> str: ...
    @property
    def plugin(self) -> str: ...


def kind_noun(kind: type[Offer]) -> Phrase:
    """What a message calls a descriptor of some class, which may be a plugin's subclass of ours."""
    *_, ours = (cls for cls in kind.__mro__ if cls.__module__.startswith("nm_"))
    return phrase(f"plugin.kind-{ours.__name__.lower()}")


def load(reference: Function | str) -> Function:
    """A function, imported now if it was given as `module:name`."""
    if not isinstance(reference, str):
        return reference
    module, _, name = reference.partition(":")
    function: Function = getattr(import_module(module), name)
    return function


@contextmanager
def blaming(offer: Offer, sparing: tuple[type[BaseException], ...] = ()) -> Iterator[None]:
    """Turns an exception into a diagnostic that names the plugin, unless NM_TRACEBACK is set."""
    try:
        yield
    except CompileError:
        raise
    except MemoryError:
        raise error("limit.memory", name=offer.name) from None
    except (Exception, SystemExit) as failure:
        if isinstance(failure, sparing) or os.environ.get("NM_TRACEBACK"):
            raise
        raise error(
            "plugin.crashed",
            kind=kind_noun(type(offer)),
            name=offer.name,
            plugin=offer.plugin or phrase("plugin.this-script"),
            reason=f"{type(failure).__name__}: {failure}",
        ) from failure
