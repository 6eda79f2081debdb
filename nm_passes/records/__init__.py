"""Experiment records, workspace snapshots, and repeating the one from the other."""

from nm_passes.records.record import make_record, read_record, write_record
from nm_passes.records.replaying import Replay, replay
from nm_passes.records.snapshot import make_snapshot, read_snapshot, unpack, write_snapshot

__all__ = [
    "Replay",
    "make_record",
    "make_snapshot",
    "read_record",
    "read_snapshot",
    "replay",
    "unpack",
    "write_record",
    "write_snapshot",
]
