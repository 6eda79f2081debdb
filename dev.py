"""Sets up a virtual environment for this checkout, and runs something in it.

    python3 dev.py nm ARGUMENTS        the `nm` command, with the plugins that it needs
    python3 dev.py test [ARGUMENTS]    ruff, mypy, tsc and the tests; with arguments, just pytest
    python3 dev.py benchmarks [NAMES]  every figure in the docs, beside its peers

The environment is `.venv`, or the folder that NM_VENV names.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("NM_VENV", ROOT / ".venv")).resolve()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MANIFESTS = sorted(ROOT.glob("nm_*/*/pyproject.toml"))


def run(*command, **options):
    if status := subprocess.run(command, **options).returncode:
        sys.exit(status)


def python(*arguments, **options):
    run(PYTHON, *arguments, **options)


def install(purpose, extras, plugins):
    """Installs the checkout in editable form, unless that is done and no manifest has changed."""
    manifests = [ROOT / "pyproject.toml", *MANIFESTS]
    state = hashlib.sha256(b"".join([bytes(ROOT), *map(Path.read_bytes, manifests)])).hexdigest()
    stamp = ENVIRONMENT / f"installed-for-{purpose}"
    if stamp.exists() and stamp.read_text() == state:
        return
    print(f"Setting up {ENVIRONMENT}. This happens once.", file=sys.stderr)
    if not (ENVIRONMENT / "pyvenv.cfg").exists() or not list(PYTHON.parent.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    projects = [f"--editable={project}" for project in (f"{ROOT}{extras}", *plugins)]
    python("-m", "pip", "install", "--quiet", *projects, stdout=sys.stderr)
    python("-m", "compileall", "-q", *ROOT.glob("nm_*"), stdout=sys.stderr)
    stamp.write_text(state)


def install_program(name, packages, advice):
    """From Debian's packages, unless it is on PATH."""
    if shutil.which(name):
        return
    if not shutil.which("apt-get"):
        sys.exit(f"The tests need {name}. {advice}")
    print(f"Installing {name}, which the tests need.", file=sys.stderr)
    apt = [*["sudo"] * (os.geteuid() != 0), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    run(*apt, "update", "-qq")
    run(*apt, "install", "-y", "-qq", *packages)


def install_chromium():
    """The playground's tests drive a real browser."""
    if not os.environ.get("NM_CHROMIUM"):
        advice = "Install it, or give a Chrome's path in NM_CHROMIUM."
        install_program("chromium", ["chromium", "fonts-dejavu-core"], advice)


def check_scripts():
    """TypeScript's compiler checks the VS Code extension and the playground's JavaScript."""
    install_program("npm", ["--no-install-recommends", "npm"], "It comes with Node.js.")
    npm, folder = shutil.which("npm"), ROOT / "editors/vscode"
    lock, installed = folder / "package-lock.json", folder / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        run(npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=folder)
    run(npm, "run", "--silent", "check", cwd=folder)


def main(task="", *arguments):
    plugins = [manifest.parent for manifest in MANIFESTS]
    if task == "nm":
        light = [p for p in plugins if p.parent.name == "nm_backends" or p.name == "qasm3"]
        if arguments[:1] in (("lsp",), ("mcp",), ("playground",)):
            install("tools", "[tools]", light)
        elif {"qiskit", "cirq", "pennylane"} & {word.removeprefix("--to=") for word in arguments}:
            install("frameworks", "", plugins)
        else:
            install("nm", "", light)
        python("-m", "nm_tools", *arguments)
    elif task == "test":
        install("test", "[test,tools]", plugins)
        if not arguments:
            install_chromium()
            python("-m", "ruff", "check", cwd=ROOT)
            python("-m", "ruff", "format", "--check", "--quiet", cwd=ROOT)
            python("-m", "mypy", cwd=ROOT)
            check_scripts()
        python("-m", "pytest", "-q", *(arguments or ["--numprocesses=auto"]), cwd=ROOT)
    elif task == "benchmarks":
        install("benchmarks", "[test,tools,benchmarks]", plugins)
        python("benchmarks/everything.py", *arguments, cwd=ROOT)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("N/M needs Python 3.11 or later.")
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
