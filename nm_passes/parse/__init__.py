"""The parse stage: picks the parser for a source and runs it."""

import re
from pathlib import PurePath

from nm_core import Context, Parser, Source
from nm_core.diagnostics import error
from nm_core.ir import Module
from nm_core.plugins.first_party import OFFERED_BY, is_first_party
from nm_core.plugins.loading import blaming, load
from nm_core.plugins.registry import Registry

_QASM_OPENING = r"(?:\s|//[^\n]*+|/\*(?s:.*?)\*/)*+(?:OPENQASM|include\s)"


def parse(source: object, context: Context) -> object:
    if not isinstance(source, Module):
        parser = _parser_for(source, context.registry)
        with blaming(parser):
            source = load(parser.run)(source, context)
        if is_first_party(parser.plugin) or not isinstance(source, Module):
            return source
    from nm_passes.parse.ir import admit

    return admit(source, context)


def _parser_for(source: object, registry: Registry) -> Parser:
    if isinstance(source, Source):
        suffix = PurePath(source.name).suffix.lower()
        found = suffix and registry.search(Parser, lambda parser: suffix in parser.extensions)
        is_qasm = re.match(_QASM_OPENING, source.text)
        return found or registry.find(Parser, "qasm" if is_qasm else "nm")
    # The classes of Qiskit's singleton gates have `None` for a module.
    packages = [str(cls.__module__).partition(".")[0] for cls in type(source).__mro__]
    for package in packages:
        if reader := registry.search(Parser, lambda parser: package in parser.packages):  # noqa: B023
            return reader
        if ("Parser", package) in OFFERED_BY:
            return registry.find(Parser, package)
    raise error("plugin.no-parser", type=type(source).__name__)
