"""XOR-to-phase adapters: the proof of each composite, and the artifact that records it."""
