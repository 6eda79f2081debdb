"""The proofs that a child keeps between requests. One may take megabytes, so stale ones must go."""

from nm_core.verdicts import Proof

MOST_FILES = 256
MOST_STALE = 16
"""Enough for an edit to be undone."""


class ProofCache(dict[str, Proof]):
    """By routine digest, with the one used last at the end. The verifier sets each that it uses."""

    def __init__(self) -> None:
        self._just_used: set[str] = set()
        self._needed: dict[str | None, set[str]] = {}

    def __setitem__(self, digest: str, proof: Proof) -> None:
        self.pop(digest, None)
        super().__setitem__(digest, proof)
        self._just_used.add(digest)

    def settle(self, path: str | None) -> None:
        """The proofs used since the last call are now all that the file at `path` needs.

        A text that got no proof at all, such as a half-typed one, changes nothing.
        """
        if not self._just_used:
            return
        self._needed.pop(path, None)
        self._needed[path], self._just_used = self._just_used, set()
        if len(self._needed) > MOST_FILES:
            del self._needed[next(iter(self._needed))]
        needed = set[str]().union(*self._needed.values())
        for digest in [digest for digest in self if digest not in needed][:-MOST_STALE]:
            del self[digest]
