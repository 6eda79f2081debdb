"""The formatter. It changes only white space, and checks that before it answers."""

import re
from pathlib import Path

from nm_core import CompileError, Diagnostic, Source, Span
from nm_core.diagnostics import DiagnosticLog, diagnostic, error
from nm_core.features import FEATURES
from nm_core.files import read_source, write_files
from nm_core.profiles import FULL, Profile
from nm_passes.formatting.statements import lay_out
from nm_passes.formatting.words import Words, separated
from nm_passes.parse.nm import Tokens, parse_file, tokenize, tokens_of
from nm_passes.stack import deep_stack

__all__ = ["check_file", "format_file", "format_text"]


def format_text(text: str, name: str = "<source>", profile: Profile = FULL) -> str:
    """The text formatted, with its byte order mark and its line ends. A syntax error raises."""
    source, log = Source(text, name), DiagnosticLog()
    tokens = tokens_of(source)
    file = parse_file(source, frozenset(FEATURES), profile, log.add, tokens)
    if log.has_errors:
        raise CompileError(*log.shown)
    with deep_stack():
        formatted = lay_out(Words(file, tokens))
    # The parser reads nothing but the tokens, so the same tokens are the same program.
    if formatted != source.text and _substance(tokenize(formatted)) != _substance(tokens):
        raise error("tool.format-changes-meaning", path=name)
    line_end = re.search("\r\n?|\n", text)
    mark = "\ufeff" * text.startswith("\ufeff")
    return mark + formatted.replace("\n", line_end[0] if line_end else "\n")


def format_file(path: Path, profile: Profile = FULL) -> bool:
    """Formats a file in place, atomically, and says whether that changed it."""
    before, after = _before_and_after(path, profile)
    if after != before:
        write_files({path: after}, in_place=True)
    return after != before


def check_file(path: Path, profile: Profile = FULL) -> Diagnostic | None:
    """Where formatting would first change a file, if anywhere."""
    before, after = _before_and_after(path, profile)
    if after == before:
        return None
    differences = (i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b)
    offset = len(Source(before[: next(differences, min(len(before), len(after)))]).text)
    return diagnostic("tool.unformatted", Span(Source(before, str(path), path), offset, offset))


def _before_and_after(path: Path, profile: Profile) -> tuple[str, str]:
    # This refuses what cannot be read, but drops the mark and the line ends that we must keep.
    read_source(path, profile.source_bytes)
    text = path.read_bytes().decode()
    return text, format_text(text, str(path), profile)


def _substance(tokens: Tokens) -> tuple[list[str], list[str]]:
    return separated(tokens.texts), [comment.text.rstrip() for comment in tokens.comments]
