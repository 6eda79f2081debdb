"""N/M: a compiler for quantum programs whose oracles are typed and proved.

import nm_core as nm
program = nm.compile_file("main.nm", experimental=True)
nm.run(program, shots=1024, seed=7).counts
"""

from importlib import import_module
from typing import TYPE_CHECKING

from nm_core.compiler import Compiler, check, compile, compile_file
from nm_core.diagnostics import CompileError, Diagnostic
from nm_core.pipeline.passes import Pass, compiler_pass
from nm_core.pipeline.runner import Context
from nm_core.plugins.backend import Backend
from nm_core.plugins.descriptors import Parser, Promise, Prover
from nm_core.plugins.exporter import Exporter, Target
from nm_core.plugins.hooks import hookimpl
from nm_core.program import Program
from nm_core.source import Source, Span
from nm_core.verdicts import Verdict

__version__ = "0.1.0"

__all__ = [
    "Backend",
    "CompileError",
    "Compiler",
    "Context",
    "Diagnostic",
    "Exporter",
    "Parser",
    "Pass",
    "Program",
    "Promise",
    "Prover",
    "RunResult",
    "Source",
    "Span",
    "Target",
    "Verdict",
    "check",
    "compile",
    "compile_file",
    "compiler_pass",
    "export",
    "export_circuit",
    "hookimpl",
    "run",
    "transpile",
    "verify_oracle",
]

if TYPE_CHECKING:
    from nm_core.exporting import export, export_circuit, transpile
    from nm_core.running.run import RunResult, run
    from nm_core.verifying import verify_oracle
else:
    # Checking a program needs none of these, so it does not wait for them.
    _ON_DEMAND = {
        "export": "nm_core.exporting",
        "export_circuit": "nm_core.exporting",
        "transpile": "nm_core.exporting",
        "run": "nm_core.running.run",
        "RunResult": "nm_core.running.run",
        "verify_oracle": "nm_core.verifying",
    }

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'nm_core' has no attribute {name!r}")
        return getattr(import_module(_ON_DEMAND[name]), name)
