"""Hands calls meant for binutils' `nm` to it, so that installing ours breaks no C build."""

import os
import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

_OUR_OPTIONS = re.compile(r"--(help|version|json|profile|experimental.*)(=.*)?")
_OUR_SUFFIXES = (".nm", ".qasm", ".qasm2", ".qasm3", ".json")
_OBJECT_NAME = re.compile(r".*\.(o|obj|lo|a|lib|so(\.\d+)*|dylib|dll|exe|out|ko|elf|rlib)")


def hand_over_if_meant(arguments: Sequence[str], commands: Collection[str]) -> None:
    """Replaces this process by the next `nm` on PATH if the arguments are plainly its."""
    if _meant_for_binutils(arguments, commands) and (other := _next_nm()):
        os.execv(other, [other, *arguments])


def _meant_for_binutils(arguments: Sequence[str], commands: Collection[str]) -> bool:
    if not arguments:
        return Path("a.out").is_file()
    if any(
        a.endswith(_OUR_SUFFIXES) or (a in commands and not os.path.isfile(a)) for a in arguments
    ):
        return False
    first = arguments[0]
    if first.startswith(("-", "@")):
        return not _OUR_OPTIONS.fullmatch(first)
    return os.path.isfile(first) or bool(_OBJECT_NAME.fullmatch(first))


def _next_nm() -> str | None:
    # Any Python script of that name is passed over: it is ours, perhaps from another environment,
    # and so is a version manager's shim for one, which would hand the call straight back.
    for folder in os.get_exec_path():
        candidate = shutil.which("nm", path=folder)
        if candidate and Path(folder).name != "shims":
            with open(candidate, "rb") as program:
                if b"nm_tools" not in program.read(2048):
                    return candidate
    return None
