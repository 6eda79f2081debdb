import pytest

from tests.packages.projects import PROJECT, write


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    root = tmp_path / "project"
    write(PROJECT, root)
    monkeypatch.chdir(root)
    return root
