"""The hooks. A plugin is a module in the entry-point group `nm` that implements some of them.

Each returns light descriptors, which name heavy code as `module:name` and do not import it.
"""

from collections.abc import Iterable

import pluggy

from nm_core.plugins.backend import Backend
from nm_core.plugins.descriptors import Parser, Promise, Prover
from nm_core.plugins.exporter import Exporter
from nm_core.plugins.passes import Pass

GROUP = "nm"
API_VERSION = 1
"""What a plugin's `NM_API` must be. It rises only with a change that breaks existing plugins."""

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def nm_parse() -> Iterable[Parser | Pass]:
    """Readers of text or of a framework's circuits, and passes over syntax."""
    return ()


@hookspec
def nm_monomorphize() -> Iterable[Pass]:
    """Passes that build or rewrite the concrete module."""
    return ()


@hookspec
def nm_verify() -> Iterable[Prover | Pass]:
    """Provers, and passes that prove oracles against their contracts."""
    return ()


@hookspec
def nm_precondition() -> Iterable[Promise | Pass]:
    """Promises for `requires`, and passes that read proofs."""
    return ()


@hookspec
def nm_lower() -> Iterable[Pass]:
    """Passes that build or rewrite the circuit for a target."""
    return ()


@hookspec
def nm_export() -> Iterable[Exporter | Pass]:
    """Writers of a lowered circuit."""
    return ()


@hookspec
def nm_backend() -> Iterable[Backend]:
    """Simulators."""
    return ()
