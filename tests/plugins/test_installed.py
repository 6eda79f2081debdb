"""Installs the example plugins and the skeletons with pip, and runs them and their own tests."""

import ast
import json
import math
import shutil
from pathlib import Path

import pytest

import nm_core as nm
from tests.support.cli import nm_cli
from tests.support.installing import pip_install, python

EXAMPLES = Path(__file__).parents[2] / "examples" / "plugins"
KINDS = "pass", "backend", "exporter"
PUBLIC_MODULES = {"nm_core", "nm_core.testing", "nm_passes.logic", "nm_passes.verify"}


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    """A folder of all six projects, which are installed in its `site`."""
    root = tmp_path_factory.mktemp("projects")
    shutil.copytree(
        EXAMPLES, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
    )
    for kind in KINDS:
        made = nm_cli("plugin", "new", f"my-{kind}", "--kind", kind, "--folder", root / kind)
        assert made.status == 0
    pip_install(root / "site", *(path.parent for path in root.glob("*/pyproject.toml")))
    return root


def report(projects, *arguments):
    done = python(projects / "site", "-m", "nm_tools", *arguments, "--json", cwd=projects)
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "folders", [KINDS, ("phase_folding", "injective_promise"), ("aer_backend",)]
)
def test_their_own_tests_pass(projects, folders):
    done = python(projects / "site", "-m", "pytest", "-q", *folders, cwd=projects)
    assert done.returncode == 0, done.stdout


def test_all_load_without_a_heavy_import(projects):
    script = """import sys, nm_core as nm
print(*(p.distribution for p in nm.Compiler().registry.plugins if p.offers))
print(sorted({"numpy", "qiskit", "networkx"} & set(sys.modules)))"""
    loaded, heavy = python(projects / "site", "-c", script).stdout.splitlines()
    expected = {"nm-aer", "nm-phase-folding", "nm-injective", *(f"nm-my-{kind}" for kind in KINDS)}
    assert expected <= set(loaded.split())
    assert heavy == "[]"


def test_they_use_only_public_names(projects):
    sources = [path for path in projects.glob("*/*/*.py") if "site" not in path.parts]
    assert len(sources) > 10
    for node in (node for path in sources for node in ast.walk(ast.parse(path.read_text()))):
        match node:
            case ast.ImportFrom(module) if module.startswith(("nm_core", "nm_passes", "nm_tools")):
                assert module in PUBLIC_MODULES
            case ast.Attribute(ast.Name("nm"), name):
                assert name in nm.__all__
            case ast.Attribute(ast.Name("ir"), name):
                assert name in nm.ir.__all__


def test_aer_takes_its_method_from_nm_toml_and_runs_80_qubits(projects):
    command = "run", "aer_backend/chain.nm", "--backend", "aer", "--shots", "400", "--seed", "1"
    counts = report(projects, *command)["counts"]
    # Each of the 79 links flips with probability sin(0.1)^2.
    agree = (1 + math.cos(0.2) ** 79) / 2
    assert abs(counts["00"] + counts["11"] - 400 * agree) < 5 * math.sqrt(400 * agree * (1 - agree))
    (refused,) = report(projects, *command, "--backend-option", "method=statevector")["diagnostics"]
    assert refused["code"] == "NM-EXEC-001"


def test_auto_never_picks_a_stranger(projects):
    assert report(projects, "run", "injective_promise/gray.nm")["backend"] == "stabilizer"
    (projects / "t.nm").write_text("fn main() { let q = qreg[1]; T(q); return measure(q); }")
    assert report(projects, "run", "t.nm")["backend"] == "reference"
