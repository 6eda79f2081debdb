"""From a document's report to the diagnostics of each file that it touches."""

from collections import defaultdict
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from nm_tools.lsp.documents import Document
from nm_tools.lsp.entries import is_standard
from nm_tools.worker import Message

_SEVERITIES = {"error": Severity.Error, "warning": Severity.Warning, "note": Severity.Hint}
_PLACE = ("file", "line", "column", "endLine", "endColumn")
_SHOWN = {"code", "severity", "message", "hint", "related", "fix", *_PLACE}
_TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


def diagnostics_of(document: Document, reply: Message) -> dict[str, list[types.Diagnostic]]:
    """By URI. A request that failed is an error too, as nothing has been proved."""
    report = reply.get("result") or {"diagnostics": [{**reply["error"], "severity": "error"}]}
    placer = _Placer(document, report.get("files", {}))
    for found in report["diagnostics"]:
        placer.add(found, "nm")
    for found in report.get("lints", ()):
        placer.add(found, "nm lint")
    return dict(placer.by_uri)


class _Placer:
    def __init__(self, document: Document, files: dict[str, str]) -> None:
        self._document = document
        self._files = files
        self._standard: set[str] = set()
        self.by_uri: defaultdict[str, list[types.Diagnostic]] = defaultdict(list)

    def add(self, found: Message, source: str) -> None:
        uri, own, severity = self._document.uri, self._locate(found), _SEVERITIES[found["severity"]]
        places = ((self._locate(other), other["message"]) for other in found.get("related", ()))
        related = [types.DiagnosticRelatedInformation(at, words) for at, words in places if at]
        message = f"{found['message']}\n{found['hint']}"

        def put(at: types.Location, text: str, level: Severity, is_own: bool = False) -> None:
            if at.uri == uri or at.uri not in self._standard:
                back = types.DiagnosticRelatedInformation(
                    own or at, self._document.snapshot.words("cause")
                )
                others = [other for other in (back, *related) if other.location != at]
                shown = types.Diagnostic(at.range, text, level, found["code"], source=source)
                shown.related_information = others or None
                extra = {key: value for key, value in found.items() if key not in _SHOWN}
                shown.data = extra if is_own else {"echo": True}
                self.by_uri[at.uri].append(shown)

        if own:
            put(own, message, severity, is_own=True)
        # The declaration and the call are marked too. A fault that lies in another file must still
        # be an error in this one, which it stops from compiling.
        is_marked = bool(own and own.uri == uri)
        for other in related:
            if other.location.uri == uri and not is_marked:
                put(other.location, message, severity)
                is_marked = True
            elif severity == Severity.Error:
                headline = found["message"].partition("\n")[0]
                put(other.location, f"{other.message}: {headline}", Severity.Information)
        if not is_marked and (own is None or severity == Severity.Error):
            put(types.Location(uri, self._import_of(own)), message, severity, is_own=own is None)

    def _locate(self, place: Message) -> types.Location | None:
        if not (name := str(place.get("file") or "")):
            return None
        document: Document | None = self._document
        if self._document.path or name != "<source>":
            document = self._document.snapshot.at(Path(self._files.get(name, name)))
        if document is None:
            return None
        if name in self._files and is_standard(Path(self._files[name])):
            self._standard.add(document.uri)
        start = document.positions.at(place["line"] - 1, place["column"] - 1)
        end = document.positions.at(place["endLine"] - 1, place["endColumn"] - 1)
        span = types.Range(types.Position(*start), types.Position(*end))
        return types.Location(document.uri, span)

    def _import_of(self, place: types.Location | None) -> types.Range:
        """The import that leads to a place, or else the top of the file."""
        document, unit = self._document, self._document.unit
        for path in document.names.file.imports if place and unit else ():
            assert place is not None
            assert unit is not None
            pending, seen = [unit.imports.get(str(path))], set()
            while pending:
                if (imported := pending.pop()) and imported not in seen:
                    seen.add(imported)
                    pending += imported.imports.values()
            paths = (file.source.path for found in seen for file in found.files)
            reached = (document.snapshot.at(file) for file in paths if file)
            if any(other and other.uri == place.uri for other in reached):
                return document.positions.range(path.start, path.end)
        return _TOP
