"""Sets up a virtual environment for this checkout, and runs something in it.

    python3 dev.py nm ARGUMENTS      the `nm` command, with both simulators and OpenQASM export
    python3 dev.py test [ARGUMENTS]  ruff, mypy and the tests; or, with arguments, just pytest

The environment is `.venv`, or the folder that NM_VENV names.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("NM_VENV", ROOT / ".venv")).resolve()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MANIFESTS = sorted(ROOT.glob("nm_*/*/pyproject.toml"))


def python(*arguments, **options):
    status = subprocess.run([PYTHON, *arguments], **options).returncode
    if status:
        sys.exit(status)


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


def main(task="", *arguments):
    plugins = [manifest.parent for manifest in MANIFESTS]
    if task == "nm":
        light = [p for p in plugins if p.parent.name == "nm_backends" or p.name == "qasm3"]
        install("nm", "", light)
        python("-m", "nm_tools", *arguments)
    elif task == "test":
        install("test", "[test,tools]", plugins)
        if not arguments:
            python("-m", "ruff", "check", cwd=ROOT)
            python("-m", "ruff", "format", "--check", "--quiet", cwd=ROOT)
            python("-m", "mypy", cwd=ROOT)
        python("-m", "pytest", "-q", *(arguments or ["--numprocesses=auto"]), cwd=ROOT)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("N/M needs Python 3.11 or later.")
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
