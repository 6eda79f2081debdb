"""Writes N/M programs for PennyLane, and reads PennyLane circuits."""
