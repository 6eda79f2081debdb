"""The project that `nm init` starts."""

import os
from pathlib import Path

from nm_core.diagnostics import error
from nm_core.features import FEATURES
from nm_core.files import write_files

_MAIN = Path(__file__).parent / "templates/main.nm"


def start_project(folder: Path, profile: str = "full") -> list[Path]:
    """Writes `nm.toml` and `main.nm`, or neither if one of them is there already."""
    features = "".join(f"{name} = true\n" for name in FEATURES)
    contents = {
        folder / "nm.toml": f'profile = "{profile}"\n\n[experimental]\n{features}',
        folder / "main.nm": _MAIN.read_text(encoding="utf-8"),
    }
    for path in filter(os.path.lexists, contents):
        raise error("tool.exists", path=path)
    write_files(contents, make_folders=True)
    return list(contents)
