"""The distributions of this repository. Only their offers are ever chosen by default."""

ROOT_DISTRIBUTION = "nm-quantum"

_BACKENDS = ("statevector", "stabilizer")
_EXPORTERS = ("qasm3", "qiskit", "cirq", "pennylane")

FOLDERS = {f"nm-backend-{name}": f"nm_backends/{name}" for name in _BACKENDS} | {
    f"nm-exporter-{name}": f"nm_exporters/{name}" for name in _EXPORTERS
}

OFFERED_BY = (
    {("Backend", name): f"nm-backend-{name}" for name in _BACKENDS}
    | {("Exporter", name): f"nm-exporter-{name}" for name in _EXPORTERS}
    | {("Parser", name): f"nm-exporter-{name}" for name in _EXPORTERS if name != "qasm3"}
)
"""The distribution of each optional offer, by the descriptor's class and name."""


def is_first_party(distribution: str) -> bool:
    return distribution == ROOT_DISTRIBUTION or distribution in FOLDERS


def install_command(distribution: str) -> str:
    """The command that installs a plugin with the root, from wherever the root came from."""
    root, folder = _origin(), FOLDERS[distribution]
    return _pip(root, f"{root}#subdirectory={folder}" if _is_git(root) else f"{root}/{folder}")


def extra_command(extra: str) -> str:
    """The same for one of the root's extras."""
    root = _origin()
    return _pip(f"{ROOT_DISTRIBUTION}[{extra}] @ {root}" if _is_git(root) else f"{root}[{extra}]")


def _is_git(origin: str) -> bool:
    return origin.startswith("git+")


def _pip(*requirements: str) -> str:
    import shlex

    return shlex.join(["pip", "install", *requirements])


def _origin() -> str:
    import json
    from importlib import metadata
    from urllib.parse import urlparse
    from urllib.request import url2pathname

    recorded = metadata.distribution(ROOT_DISTRIBUTION).read_text("direct_url.json")
    origin = json.loads(recorded or "{}")
    if "vcs_info" in origin:
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return url2pathname(urlparse(origin["url"]).path) if "dir_info" in origin else "."
