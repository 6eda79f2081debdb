"""Diagnostics: data, worded in one catalogue, apart from the checks that raise them."""

from nm_core.diagnostics.model import (
    CompileError,
    Diagnostic,
    DiagnosticLog,
    Related,
    Severity,
    diagnostic,
    error,
)
from nm_core.diagnostics.wording import Phrase, phrase, suggestion

__all__ = [
    "CompileError",
    "Diagnostic",
    "DiagnosticLog",
    "Phrase",
    "Related",
    "Severity",
    "diagnostic",
    "error",
    "phrase",
    "suggestion",
]
