from pathlib import Path

import pytest

from nm_passes import records
from tests.packages.projects import refusal, succeeds


def test_run_writes_a_record_that_replays():
    report = succeeds("run", "main.nm", "--record", "run.json", "--param", "theta=1")
    assert records.read_record(Path("run.json")).result.counts == report["counts"]
    assert succeeds("replay", "run.json")["counts"] == report["counts"]


@pytest.mark.parametrize("output", ["main.nm", "lib/start.nm", "nm.toml"])
def test_a_record_replaces_no_input(output):
    before = Path(output).read_bytes()
    assert "NM-FILE-004" in refusal("run", "main.nm", "--record", output)
    assert Path(output).read_bytes() == before
