import nm_core as nm
from nm_core.options import Settings
from nm_tools.cli.parameters import ProgramFile
from nm_tools.cli.views.proofs import print_proofs
from nm_tools.report import Report, program_report


def check(settings: Settings, file: ProgramFile) -> Report:
    """Compile a program and prove its oracles.

    Example: nm check main.nm --experimental
    """
    program = nm.check(file, **settings)

    def show() -> None:
        print_proofs(program)
        print(f"{file}: ok")

    return program_report(program, lambda: Report(show=show))
