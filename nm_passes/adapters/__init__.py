"""The artifact that records the proof of an XOR-to-phase adapter."""
