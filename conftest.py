import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update-snapshots", action="store_true", help="rewrite expected outputs")


@pytest.fixture(autouse=True)
def _tracebacks(monkeypatch):
    """A crash in a pass fails the test, instead of passing for a diagnostic."""
    monkeypatch.setenv("NM_TRACEBACK", "1")
