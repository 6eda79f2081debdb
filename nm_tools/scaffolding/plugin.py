"""Writes the skeleton of a plugin from the files under `templates/plugin/`."""

import re
from pathlib import Path
from string import Template
from typing import Literal

import nm_core as nm
from nm_core.diagnostics import error
from nm_core.files import write_files
from nm_core.plugins import first_party
from nm_core.plugins.hooks import API_VERSION
from nm_core.running.selection import AUTO

Kind = Literal["backend", "pass", "exporter"]

_TEMPLATES = Path(__file__).parent / "templates/plugin"
_NAME = re.compile(r"[a-z][a-z0-9]{0,40}([-_][a-z0-9]{1,40}){0,5}")
_OUR_PACKAGES = ("nm_core", "nm_passes", "nm_tools")


def distribution_of(name: str) -> str:
    return f"nm-{name}".replace("_", "-")


def write_skeleton(name: str, kind: Kind, folder: Path) -> list[Path]:
    """Creates a folder that holds an installable plugin, and lists its files."""
    distribution = distribution_of(name)
    package = distribution.replace("-", "_")
    is_ours = package in _OUR_PACKAGES or first_party.is_first_party(distribution)
    if not _NAME.fullmatch(name) or is_ours or _is_offered_by_us(name, kind):
        raise error("plugin.bad-name", name=name)
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise error("plugin.folder-taken", path=folder)
    words = {
        "name": name,
        "kind": kind,
        "package": package,
        "distribution": distribution,
        "api": API_VERSION,
    }
    contents = {}
    for root in _TEMPLATES / "common", _TEMPLATES / kind:
        for template in sorted(root.rglob("*.template")):
            place = template.relative_to(root).with_suffix("").as_posix()
            text = Template(template.read_text(encoding="utf-8")).substitute(words)
            contents[folder / place.replace("PACKAGE", package)] = text
    write_files(contents, make_folders=True)
    return list(contents)


def _is_offered_by_us(name: str, kind: Kind) -> bool:
    """Such a name could never be reached, as ours come first."""
    registry = nm.Compiler(strangers=False).registry
    offers = [offer for plugin in registry.plugins for offer in plugin.offers or ()]
    ours = {(type(offer).__name__, offer.name) for offer in offers}
    return (kind.title(), name) in {*ours, *first_party.OFFERED_BY, ("Backend", AUTO)}
