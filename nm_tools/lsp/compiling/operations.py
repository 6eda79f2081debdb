"""`analyse` and `describe`, which share one compilation."""

from pathlib import Path

from nm_core import Program
from nm_passes.linting import lint
from nm_passes.packages.workspace import PackageSource, Unit, Workspace
from nm_tools.lsp.compiling.descriptions import describe_at
from nm_tools.lsp.compiling.fixes import with_fixes
from nm_tools.lsp.entries import entry_for
from nm_tools.report import Report
from nm_tools.worker import ProgramRequest, Session


class AnalyseRequest(ProgramRequest, frozen=True, kw_only=True):
    lint: bool = True


def analyse(request: AnalyseRequest, session: Session) -> Report:
    """The report of `nm check`, with fixes, `lints`, the `files` read and the proofs reused."""
    known, language = dict(session.proofs), request.language
    program = _checked(request, session)
    workspace = program.facts.get("syntax")
    units = workspace.units if isinstance(workspace, Workspace) else ()
    sources = [file.source for unit in units for file in unit.files]
    reused = sum(known.get(proof.digest) is proof for proof in program.proofs.values())
    lints = lint(program) if request.lint and not isinstance(program.source, PackageSource) else ()
    diagnostics = tuple(with_fixes(found, language) for found in program.diagnostics)
    # Where the compiler offers a choice, a lint must not make it.
    chosen = {found.span for found in diagnostics if "fixes" in found.data}
    lints = tuple(found for found in lints if found.span not in chosen)
    fields = {
        **program.to_json(),
        "lints": [with_fixes(found, language).in_language(language).to_json() for found in lints],
        "files": {source.name: str(source.path) for source in sources if source.path},
        "hasAllImports": bool(units) and all(map(_has_its_imports, units)),
        "proofs": {"reused": reused, "new": len(program.proofs) - reused},
    }
    return Report(ok=program.ok, diagnostics=diagnostics, fields=fields)


def _has_its_imports(unit: Unit) -> bool:
    return all(str(path) in unit.imports for file in unit.files for path in file.imports)


class DescribeRequest(ProgramRequest, frozen=True, kw_only=True):
    offset: int


def describe(request: DescribeRequest, session: Session) -> Report:
    """What compiling has found out about the name or expression at an offset."""
    program = session.just_checked(request) or _checked(request, session)
    path = Path(request.path) if request.path else None
    paragraphs = describe_at(program, path, request.offset, request.language)
    return Report(fields={**program.options.to_json(), "paragraphs": paragraphs})


def _checked(request: ProgramRequest, session: Session) -> Program:
    overlay = {Path(path): text for path, text in request.overlay.items()}
    entry = entry_for(request.source or "", Path(request.path) if request.path else None, overlay)
    return session.check(request, entry)
