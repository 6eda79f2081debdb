"""A pass in a plain Python file. Only the command line may name one: `nm.toml` runs no file."""

import runpy
from pathlib import Path

from msgspec.structs import replace

from nm_core.diagnostics import error, phrase
from nm_core.files import note_input
from nm_core.plugins.loading import blaming
from nm_core.plugins.passes import Pass


def pass_in_script(reference: str) -> Pass:
    """The pass `FILE.py:NAME`, or the only one in `FILE.py`."""
    stem, _, name = reference.rpartition(".py")
    path, name = Path(f"{stem}.py"), name.removeprefix(":")
    if not path.is_file():
        raise error("file.unreadable", path=path, reason=phrase("plugin.no-such-file"))
    note_input(path)
    with blaming(Pass(name=name or path.stem, run=reference, plugin=path.name)):
        defined = runpy.run_path(str(path), run_name=path.stem)
    passes = {key: value for key, value in defined.items() if isinstance(value, Pass)}
    found = [step for key, step in passes.items() if name in ("", key, step.name)]
    if len(found) != 1:
        known = ", ".join(step.name for step in passes.values()) or phrase("plugin.nothing")
        raise error("plugin.not-in-script", reference=reference, known=known)
    return replace(found[0], plugin=path.name)
