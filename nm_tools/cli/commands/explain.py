import os
from pathlib import Path
from typing import Annotated

import msgspec
import typer

import nm_core as nm
from nm_core.diagnostics.wording import Language
from nm_core.options import Settings
from nm_tools.cli.views.voice import Voice
from nm_tools.report import Report, program_report


def explain(
    settings: Settings,
    language: Language,
    subject: Annotated[
        str, typer.Argument(metavar="FILE|CODE", help="A program, or a diagnostic code.")
    ],
) -> Report:
    """Explain a program's instantiations, oracles, promises and backends, or a diagnostic code.

    Example: nm explain NM-ORACLE-007
    """
    from nm_passes.explaining import codes, programs
    from nm_tools.cli.views.explaining import print_code, print_explanation

    say = Voice(language)
    if codes.as_code(subject) and not os.path.isfile(subject):
        account = codes.explain_code(subject, language)
        return Report(fields=msgspec.to_builtins(account), show=lambda: print_code(account, say))
    program = nm.check(Path(subject), **settings)

    def work() -> Report:
        found = programs.explain(program, language)
        return Report(fields=found.to_json(), show=lambda: print_explanation(found, say))

    return program_report(program, work)
