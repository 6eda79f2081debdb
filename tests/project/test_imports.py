"""Imports run one way, and every library imported is declared."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLUGINS = sorted(ROOT.glob("nm_*/*/nm_*"))
OURS_ALLOWED = {
    ROOT / "nm_core": set(),
    ROOT / "nm_passes": {"nm_core"},
    ROOT / "nm_tools": {"nm_core", "nm_passes"},
    **{plugin: {"nm_core"} for plugin in PLUGINS if (plugin / "py.typed").exists()},
}


def imported_by(package):
    found = set()
    for file in package.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                found.add(node.module)
    return {name.partition(".")[0] for name in found} - {package.name, *sys.stdlib_module_names}


def normalised(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def declared(folder):
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    extras = project.get("optional-dependencies", {})
    needed = [*project["dependencies"], *extras.get("tools", ())]
    return set(map(normalised, needed))


@pytest.mark.parametrize("package", OURS_ALLOWED, ids=lambda package: package.name)
def test_what_a_package_imports(package):
    imported = imported_by(package)
    ours = {name for name in imported if name.startswith("nm_")}
    assert ours <= OURS_ALLOWED[package]
    # The conformance kit is for use under pytest, and the cell magic under IPython.
    available = declared(ROOT) | declared(package.parent) | {"pytest", "ipython"}
    providers = packages_distributions()
    assert [
        name for name in imported - ours if not available & set(map(normalised, providers[name]))
    ] == []


def test_the_root_names_no_plugin():
    assert not [name for name in declared(ROOT) if name.startswith("nm-")]
