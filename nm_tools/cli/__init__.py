"""The `nm` command."""

import sys

COMMANDS = {
    "check": "check",
    "run": "run",
    "verify": "verify",
    "export": "export",
    "transpile": "transpile",
}
"""Each subcommand's module in `commands/`, which has a function of the same name."""


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in COMMANDS:
        from nm_tools.cli.binutils import hand_over_if_meant

        hand_over_if_meant(arguments, COMMANDS)
    from nm_tools.cli.app import run_command

    sys.exit(run_command(arguments))
