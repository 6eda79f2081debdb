import signal

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A background job starts with Ctrl-C ignored, and the tests that interrupt a run would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="rewrite expected outputs")


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    """Messages are in English, and a crash in a pass fails the test."""
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("NM_TRACEBACK", "1")
