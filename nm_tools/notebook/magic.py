"""`%%nm`: compiles a cell, shows its program, and may keep it under a name."""

from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic_arguments import MagicArgumentParser

import nm_core as nm
from nm_core.diagnostics.wording import locale_language, phrase, worded
from nm_core.features import FEATURES
from nm_core.profiles import PROFILES
from nm_tools.notebook.display import program_bundle


def _parser() -> Any:
    description = "Compile the cell as N/M, prove its oracles and draw it."
    parser = MagicArgumentParser("%%nm", description=description)  # type: ignore[no-untyped-call]
    parser.add_argument("name", nargs="?", help="The Python variable that takes the program.")
    parser.add_argument("--experimental", action="store_true", help="Turn on every feature.")
    for feature in FEATURES.values():
        described = f"Turn on {feature.name}."
        parser.add_argument(feature.flag, dest=feature.name, action="store_true", help=described)
    parser.add_argument("--profile", choices=PROFILES, help="The table of limits.")
    parser.add_argument("--routine", help="What to draw. The default is main.")
    parser.add_argument("--depth", type=int, default=0, help="How many levels of calls to open.")
    return parser


def _misuse(key: str, **arguments: object) -> UsageError:
    return UsageError(worded(phrase(key, **arguments), locale_language()))


def register(shell: Any) -> None:
    parser = _parser()

    def compile_cell(line: str, cell: str) -> None:
        flags = parser.parse_argstring(line)
        if flags.name and not flags.name.isidentifier():
            raise _misuse("server.not-a-variable", name=flags.name)
        # A cell that fails must not leave its last good program to be run in its place.
        if isinstance(shell.user_ns.get(flags.name), nm.Program):
            del shell.user_ns[flags.name]
        # The magic's own line counts, and imports and nm.toml are found from the notebook's folder.
        source = nm.Source("\n" + cell, "<cell>", Path("cell.nm").absolute())
        features = [name for name in FEATURES if flags.experimental or getattr(flags, name)]
        try:
            program = nm.check(source, experimental=features, profile=flags.profile)
            routine = flags.routine and flags.routine.strip("\"'")
            shell.display_pub.publish(program_bundle(program, routine, flags.depth))
        except nm.CompileError as refusal:
            raise UsageError(str(refusal)) from None
        if not program.ok:
            raise _misuse("server.cell-refused")
        if flags.name:
            shell.user_ns[flags.name] = program

    compile_cell.__doc__ = parser.format_help()
    shell.register_magic_function(compile_cell, "cell", "nm")
