"""Names that are safe to print in N/M source."""

import unicodedata
from collections.abc import Container

from nm_core.exporting.text import Namer
from nm_core.gates import SPELLINGS
from nm_passes.parse.nm import NOT_NAMES
from nm_passes.sidecar.format.comptime import ComptimeRecord
from nm_passes.sidecar.format.listing import Listing, Parameter

RESERVED = NOT_NAMES | {"PI", "main", "collect", "package", *SPELLINGS}


def is_free_name(name: str, *taken: Container[str]) -> bool:
    is_plain = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    return is_plain and not any(name in names for names in (RESERVED, *taken))


class SourceNamer(Namer):
    """Keeps a name as it is wherever N/M allows it."""

    def __init__(self, taken: set[str]) -> None:
        super().__init__(RESERVED)
        self.taken = set(taken)

    def claim(self, wanted: str) -> str:
        if is_free_name(wanted, self.taken):
            self.taken.add(wanted)
            return wanted
        return super().claim(wanted)


def listed_names(listing: Listing, record: ComptimeRecord) -> list[str]:
    """Those of the constants, parameters and registers."""
    parameters = [step for step in listing.statements if type(step) is Parameter]
    groups = record.constants, listing.angle_constants, parameters, listing.qubits
    return [item.name for group in groups for item in group]
