import sys

import pytest

from tests.support.installing import lay_out
from tests.support.pipelines import BELL


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs plugins of one module for this test, which runs in a folder with a `main.nm`."""
    site, modules = tmp_path / "site", []
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NM_TRACEBACK")
    (tmp_path / "main.nm").write_text(BELL)
    yield lambda *arguments: modules.append(lay_out(site, *arguments))
    for module in modules:
        sys.modules.pop(module, None)
