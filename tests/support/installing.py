"""Puts plugins where only the present test finds them."""

import os
import subprocess
import sys
from textwrap import dedent


def lay_out(site, distribution, source, entry_point=None):
    """Writes what pip would for a plugin of one module, without the wait."""
    module = distribution.replace("-", "_")
    (site / f"{module}.py").write_text(dedent(source))
    info = site / f"{module}-1.2.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.2\n")
    (info / "entry_points.txt").write_text(f"[nm]\n{entry_point or module} = {module}\n")
    return module


def pip_install(site, *projects):
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"
    command = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, *projects]
    subprocess.run(command, check=True)


def python(site, *arguments, cwd=None):
    """Runs Python with a site folder on its path."""
    environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
