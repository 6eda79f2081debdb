"""Files that a release wrote. They are never written again: every later release must open them."""

import json
from pathlib import Path

import msgspec
import pytest

from nm_passes import records
from tests.packages.projects import succeeds

STORED = Path(__file__).parent / "stored" / "0.1"


def test_the_manifest_the_lock_and_the_signature_still_hold():
    succeeds("lock", STORED, "--check")
    succeeds("package", "verify", STORED / "packages/acme.marks/1.2.3")
    succeeds("check", STORED / "main.nm")


@pytest.mark.parametrize(
    ("name", "read"),
    [("run.json", records.read_record), ("main.snapshot.json", records.read_snapshot)],
)
def test_an_artifact_opens_whole(name, read):
    path = STORED / name
    assert json.loads(msgspec.json.encode(read(path))) == json.loads(path.read_bytes())


@pytest.mark.parametrize("origin", ["main.nm", "main.snapshot.json"])
def test_the_record_still_replays(origin):
    report = succeeds("replay", STORED / "run.json", STORED / origin)
    assert (report["reproduced"], report["counts"]) == (True, {"101": 64})
