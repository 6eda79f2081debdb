"""The rows of a run as they come in, kept merged and within its memory."""

from nm_core.plugins.backend import Job
from nm_core.running.limits import check_result_bytes
from nm_core.semantics.outcomes import Outcomes

_BYTES_A_PART = 512
_FEW_BYTES = 1 << 22
_COPIES = 8
"""As many again may come in, and merging them takes three more of each."""


class Gathering:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._parts: list[Outcomes] = []
        self._merged = self._added = 0

    def add(self, part: Outcomes) -> None:
        self._parts.append(part)
        self._added += _size(part) + _BYTES_A_PART
        if self._added > max(self._merged, _FEW_BYTES) and len(self._parts) > 1:
            self._parts = [self.joined().merged()]
            self._merged, self._added = _size(self._parts[0]), 0
            check_result_bytes(self._job, self._merged * _COPIES)

    def joined(self) -> Outcomes:
        return Outcomes.joined(self._parts)


def _size(part: Outcomes) -> int:
    return part.packed.nbytes + part.weights.nbytes
