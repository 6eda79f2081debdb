"""N/M: a compiler for quantum programs whose oracles are typed and proved.

import nm_core as nm
program = nm.compile_file("main.nm", experimental=True)
nm.run(program, shots=1024, seed=7).counts
"""

from importlib import import_module
from typing import TYPE_CHECKING

from nm_core import ir
from nm_core.compiler import Compiler, check, compile, compile_file, run_until
from nm_core.diagnostics import CompileError, Diagnostic
from nm_core.pipeline.runner import Context
from nm_core.plugins.backend import Backend, Estimate, Job, Refusal
from nm_core.plugins.descriptors import Parser, Promise, Prover
from nm_core.plugins.exporter import Exporter, Target
from nm_core.plugins.hooks import hookimpl
from nm_core.plugins.passes import Pass, PassRun, compiler_pass
from nm_core.program import Program
from nm_core.source import Source, Span
from nm_core.verdicts import CallSite, Verdict

__version__ = "0.1.0"

__all__ = [
    "Backend",
    "CallSite",
    "CompileError",
    "Compiler",
    "Context",
    "Diagnostic",
    "Estimate",
    "Exporter",
    "Job",
    "Lowered",
    "Outcomes",
    "Parser",
    "Pass",
    "PassRun",
    "Program",
    "Promise",
    "Prover",
    "Refusal",
    "RunResult",
    "Source",
    "Span",
    "Target",
    "Verdict",
    "check",
    "compile",
    "compile_file",
    "compiler_pass",
    "evaluate",
    "export",
    "export_circuit",
    "flatten",
    "format_ir",
    "hookimpl",
    "ir",
    "parse_ir",
    "run",
    "run_until",
    "transpile",
    "unitary",
    "verify_oracle",
]

if TYPE_CHECKING:
    from nm_core.exporting import Lowered, export, export_circuit, transpile
    from nm_core.ir_text.parsing import parse_ir
    from nm_core.ir_text.printing import format_ir
    from nm_core.running.run import RunResult, run
    from nm_core.semantics.dense import unitary
    from nm_core.semantics.flatten import flatten
    from nm_core.semantics.operators import evaluate
    from nm_core.semantics.outcomes import Outcomes
    from nm_core.verifying import verify_oracle
else:
    # Checking a program needs none of these, so it does not wait for them.
    _ON_DEMAND = {
        "export": "nm_core.exporting",
        "export_circuit": "nm_core.exporting",
        "transpile": "nm_core.exporting",
        "Lowered": "nm_core.exporting",
        "parse_ir": "nm_core.ir_text.parsing",
        "format_ir": "nm_core.ir_text.printing",
        "Outcomes": "nm_core.semantics.outcomes",
        "unitary": "nm_core.semantics.dense",
        "flatten": "nm_core.semantics.flatten",
        "evaluate": "nm_core.semantics.operators",
        "run": "nm_core.running.run",
        "RunResult": "nm_core.running.run",
        "verify_oracle": "nm_core.verifying",
    }

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'nm_core' has no attribute {name!r}")
        return getattr(import_module(_ON_DEMAND[name]), name)
