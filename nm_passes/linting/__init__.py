"""Lints: warnings on a program that compiles, but may not say what was meant."""

from nm_core import Diagnostic, Program
from nm_core.diagnostics import DiagnosticLog
from nm_passes.linting.circuit_rules import circuit_lints
from nm_passes.linting.source_rules import source_lints
from nm_passes.names import resolve_names
from nm_passes.packages.workspace import Workspace

__all__ = ["lint", "lint_log"]


def lint(program: Program) -> tuple[Diagnostic, ...]:
    """Warnings on the entry file of a program, which need not have compiled.

    One with a single remedy has `data["fix"]`: the `text` for the source from `start` up to `end`.
    """
    return lint_log(program).shown


def lint_log(program: Program) -> DiagnosticLog:
    """The same, with the count of those that are too many to show."""
    workspace = program.facts.get("syntax")
    if not isinstance(workspace, Workspace):
        return DiagnosticLog()
    names = resolve_names(workspace.entry.files[0], workspace.entry)
    found = list(source_lints(names))
    if "proofs" in program.facts:
        found += circuit_lints(names, program.facts["module"], program.proofs)
    return DiagnosticLog(sorted(found, key=lambda lint: lint.span.start if lint.span else 0))
