"""The `nm` command."""

import gc
import os
import sys

COMMANDS = {
    file.removesuffix(".py").rstrip("_"): file.removesuffix(".py")
    for file in sorted(os.listdir(os.path.join(os.path.dirname(__file__), "commands")))
    if file.endswith(".py") and not file.startswith(("_", "."))
}
"""Each subcommand's module. It has a function of its own name, or a dict `SUBCOMMANDS` of them."""

INTERRUPTED = 130


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in COMMANDS:
        from nm_tools.cli.binutils import hand_over_if_meant

        hand_over_if_meant(arguments, COMMANDS)
    if sys.getfilesystemencoding() != "utf-8":
        # Sources are UTF-8, so the file names in them must be too, whatever the locale.
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})
    # Imports make no garbage, so looking for it among them would only delay every command.
    gc.disable()
    try:
        from nm_tools.cli.app import run_command

        gc.freeze()
        # Syntax and IR are many small objects that live to the end.
        gc.set_threshold(20_000, 10, 100)
        gc.enable()
        sys.exit(run_command(arguments))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
