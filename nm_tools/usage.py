"""Mistakes in a command line that the commands find themselves."""

import typer

from nm_core.diagnostics import phrase


class Misuse(typer.BadParameter):
    """A usage error worded by the catalogue's family `usage`, so that it can be translated."""

    def __init__(self, key: str, /, **arguments: object) -> None:
        self.words = phrase(key, **arguments)
        super().__init__(str(self.words))
