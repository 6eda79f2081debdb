"""Reads OpenQASM 2 and 3 straight to the IR, keeping definitions, loops and modifiers as nodes."""

import re

from nm_core import Context, Source, Span
from nm_core.diagnostics import error
from nm_core.ir import Module
from nm_passes.parse.qasm.grammar.scanner import TRIVIA
from nm_passes.parse.qasm.interpreter.program import ProgramReader, QasmModule
from nm_passes.stack import deep_stack

__all__ = ["QasmModule", "parse_qasm"]

# Without a version line, a file is version 3 unless it opens with version 2's library.
_SECOND_VERSION = re.compile(rf"""{TRIVIA}(?:OPENQASM{TRIVIA}2|include{TRIVIA}["']qelib1\.inc)""")


def parse_qasm(source: Source, context: Context) -> Module:
    if re.fullmatch(TRIVIA, source.text):
        raise error("qasm.empty", Span(source, 0, 0))
    version = 2 if _SECOND_VERSION.match(source.text) else 3
    with deep_stack():
        return ProgramReader(source, version, context).module()
