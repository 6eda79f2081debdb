import pytest

from tests.support.editor import Editor


@pytest.fixture(scope="session")
def _shared_editor():
    with Editor() as editor:
        editor.initialize({"experimental": True, "enableFeatureCommand": True})
        yield editor


@pytest.fixture
def editor(_shared_editor):
    """One server for all the tests, with every feature on and no document open."""
    yield _shared_editor
    for uri in list(_shared_editor.texts):
        _shared_editor.close(uri)
    _shared_editor.request("workspace/symbol", {"query": ""})
    faults = [n for n in _shared_editor.notices if n.get("method") == "window/logMessage"]
    _shared_editor.notices.clear()
    assert not faults
