"""All that went into a program: its files, its packages and its settings."""

from numbers import Integral, Real
from os.path import abspath
from pathlib import Path
from unicodedata import normalize

import msgspec

from nm_core import Pass, Program, Source
from nm_core.diagnostics import error
from nm_core.features import enable
from nm_core.options import Options, Parameter, Settings
from nm_passes.packages.lock import Locked, entries
from nm_passes.packages.package import Package
from nm_passes.packages.reading import confined, real
from nm_passes.packages.workspace import Workspace
from nm_passes.records.schema import Compilation


def entry_of(program: Program) -> Source:
    if program.source is None:
        raise error("record.no-text")
    return program.source


def imports_of(program: Program) -> dict[str, Source]:
    """The workspace's files other than the entry, by their paths from the project's root."""
    syntax = program.facts["syntax"]
    if isinstance(syntax, Workspace):
        sources = [unit.files[0].source for unit in syntax.units[:-1] if not unit.package]
    else:
        from nm_passes.parse.qasm import QasmModule

        sources = list(syntax.includes) if isinstance(syntax, QasmModule) else []
    return {place_of(source, program.options): source for source in sources}


def packages_of(program: Program) -> tuple[Package, ...]:
    syntax = program.facts["syntax"]
    return syntax.packages if isinstance(syntax, Workspace) else ()


def lock_of(program: Program) -> tuple[Locked, ...]:
    return entries({package.identity: package.integrity for package in packages_of(program)})


def place_of(source: Source, options: Options) -> str:
    """A file's path from the project's root, spelt alike on every system."""
    assert source.path is not None
    assert options.project.root is not None
    path, root = Path(abspath(source.path)), Path(abspath(options.project.root))
    if not path.is_relative_to(root):
        path, root = real(confined(path, root)), real(root)
    return normalize("NFC", path.relative_to(root).as_posix())


def compilation_of(options: Options) -> Compilation:
    edits = options.passes
    return Compilation(
        features=tuple(sorted(options.features)),  # type: ignore[arg-type]
        profile=options.profile.name,  # type: ignore[arg-type]
        params={name: _plain(value) for name, value in options.params.items()},
        add_passes=tuple(dict.fromkeys(map(_pass_name, edits.add))),
        replace_passes={name: _pass_name(other) for name, other in edits.replace.items()},
        drop_passes=tuple(dict.fromkeys(edits.drop)),
        # An object that JSON cannot hold is stored as null, and must be given again.
        pass_options=msgspec.json.decode(msgspec.json.encode(edits.options, enc_hook=_withheld)),
    )


def settings_from(stored: Compilation, given: Settings) -> Settings:
    """Stored settings with the caller's on top. A `Pass` given stands for the one of its name."""
    added = {_pass_name(step): step for step in (*stored.add_passes, *given.get("add_passes", ()))}
    options = given.get("pass_options", {})
    return given | Settings(
        experimental={*stored.features, *enable(given.get("experimental", False))},
        profile=given.get("profile") or stored.profile,
        params={**stored.params, **given.get("params", {})},
        add_passes=list(added.values()),
        replace_passes={**stored.replace_passes, **given.get("replace_passes", {})},
        drop_passes=[*stored.drop_passes, *given.get("drop_passes", ())],
        pass_options={
            name: {**stored.pass_options.get(name, {}), **options.get(name, {})}
            for name in (*stored.pass_options, *options)
        },
    )


def _withheld(_: object) -> None:
    return None


def _pass_name(step: Pass | str) -> str:
    return step if isinstance(step, str) else step.name


def _plain(value: Parameter) -> str | int | float | tuple[float, ...]:
    if isinstance(value, str):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return tuple(map(float, value))  # type: ignore[arg-type]
