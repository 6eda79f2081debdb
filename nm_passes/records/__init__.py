"""Experiment records, workspace snapshots, and repeating the one from the other."""

from nm_passes.records.inputs import input_paths
from nm_passes.records.record import make_record, read_record, write_record
from nm_passes.records.replaying import Replay, replay
from nm_passes.records.snapshot import read_snapshot, unpack, write_snapshot

__all__ = [
    "Replay",
    "input_paths",
    "make_record",
    "read_record",
    "read_snapshot",
    "replay",
    "unpack",
    "write_record",
    "write_snapshot",
]
