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
from nm_core.diagnostics.wording import Language, Phrase, phrase, suggestion, worded

__all__ = [
    "CompileError",
    "Diagnostic",
    "DiagnosticLog",
    "Language",
    "Phrase",
    "Related",
    "Severity",
    "diagnostic",
    "error",
    "phrase",
    "suggestion",
    "worded",
]
