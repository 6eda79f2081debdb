"""The monomorphize stage: from N/M syntax to the concrete module.

`program` drives a build. Each folder uses only those before it: `state`, `expressions`,
`primitives`, `statements`, `calls`. Other areas import only `interface`.
"""

from nm_core import Context
from nm_core.ir import Module


def monomorphize(syntax: object, context: Context) -> Module:
    if isinstance(syntax, Module):
        # Formats without generics are parsed straight to the IR.
        return syntax
    from nm_passes.monomorphize.program import build_module
    from nm_passes.packages.workspace import Workspace

    assert isinstance(syntax, Workspace)
    return build_module(syntax, context)
