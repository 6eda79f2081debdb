"""The distributions work once installed, away from the checkout."""

import json
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def pip(*arguments):
    done = run(
        sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-build-isolation", "--no-index"
    )
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of what the checkout would commit."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT, check=True
    )
    for name in filter(None, listed.stdout.split("\0")):
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (("init",), ("add", "."), (*identity, "commit", "-m", "test")):
        run("git", *command, cwd=folder, check=True)
    return folder


@pytest.fixture
def nm(tmp_path):
    """Runs what is installed in `tmp_path / "site"`, which sees our libraries but not our code."""
    libraries = tmp_path / "libraries"
    libraries.mkdir()
    for entry in Path(site.getsitepackages()[0]).iterdir():
        if not entry.name.startswith("nm_"):
            (libraries / entry.name).symlink_to(entry)
    for name in ("grover.nm", "nm.toml"):
        shutil.copy(ROOT / "examples" / name, tmp_path)

    def call(*arguments):
        environment = {"PYTHONPATH": f"{tmp_path / 'site'}:{libraries}", "HOME": str(tmp_path)}
        done = run(
            sys.executable,
            "-S",
            "-m",
            "nm_tools",
            *arguments,
            "--json",
            cwd=tmp_path,
            env=environment,
        )
        return json.loads(done.stdout)

    return call


def likeliest(report):
    return max(report["counts"], key=report["counts"].get)


def test_the_root_wheel_alone(repository, nm, tmp_path):
    # By way of the source distribution, as a package index would have it.
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path, cwd=repository)
    pip("wheel", *tmp_path.glob("*.tar.gz"), "--wheel-dir", tmp_path)
    pip("install", *tmp_path.glob("nm_quantum-*.whl"), "--target", tmp_path / "site")
    assert nm("check", "grover.nm")["oracles"][0]["tier"] == "symbolic"
    report = nm("run", "grover.nm")
    assert (report["backend"], likeliest(report)) == ("reference", "011011")
    assert nm("explain", "NM-ORACLE-007")["ok"]
    assert (tmp_path / "site/nm_tools/mcp/language.md").read_text() == (
        ROOT / "docs/language.md"
    ).read_text()


def test_a_git_url_without_plugins_and_then_with_one(repository, nm, tmp_path):
    pip("install", f"git+{repository.as_uri()}", "--target", tmp_path / "site")
    assert likeliest(nm("run", "grover.nm")) == "011011"
    missing = nm("export", "grover.nm", "--to", "qasm3")["diagnostics"][-1]
    assert missing["code"] == "NM-PLUGIN-002"
    plugin = missing["hint"].split()[-1].strip("'")
    assert plugin.endswith("#subdirectory=nm_exporters/qasm3")
    pip("install", plugin, "--target", tmp_path / "site")
    assert "OPENQASM 3" in nm("export", "grover.nm", "--to", "qasm3")["text"]
