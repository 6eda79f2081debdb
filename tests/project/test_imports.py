"""Imports run one way, and every library imported is declared."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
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


def imported_modules(path):
    found = set()
    for file in [path] if path.suffix == ".py" else path.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                found.update(f"{node.module}.{alias.name}" for alias in node.names)
    return found


def imported_by(package):
    tops = {name.partition(".")[0] for name in imported_modules(package)}
    return tops - {package.name, *sys.stdlib_module_names}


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


@pytest.mark.parametrize("package", OURS_ALLOWED, ids=lambda package: package.name)
def test_the_folders_of_a_package_import_one_way(package):
    def part_of(name):
        top, _, rest = name.partition(".")
        return rest.partition(".")[0] if top == package.name else None

    parts = {path.stem: path for path in package.iterdir() if path.stem != "__init__"}
    needs = {
        part: (set(map(part_of, imported_modules(path))) & parts.keys()) - {part}
        for part, path in parts.items()
    }
    # A cycle raises, and names its folders.
    assert set(TopologicalSorter(needs).static_order()) == parts.keys()
