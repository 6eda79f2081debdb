"""What differs between two records, field by field."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby, starmap
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from nm_core import Diagnostic
from nm_core.diagnostics import Phrase, diagnostic, phrase
from nm_core.json_fields import Field, differences, field_name
from nm_passes.packages.lock import integrities
from nm_passes.records.schema import Record, Result

# Amplitudes may differ in their last bits between processors.
_TOLERANCE = {"double": 1e-9, "single": 1e-5}
_MOST_OF_A_KIND = 8


class Difference(Struct, frozen=True):
    path: Field
    recorded: object
    found: object
    """Either is `None` where that side has no such field."""

    @property
    def field(self) -> str:
        return field_name(self.path)

    @property
    def matters(self) -> bool:
        """Other versions are worth knowing of, but the same run on them is still the same."""
        return self.path[0] != "versions"

    def to_json(self) -> dict[str, object]:
        return {"field": self.field, "recorded": self.recorded, "found": self.found}


def compare(recorded: Record, found: Record) -> tuple[Difference, ...]:
    old, new = _comparable(recorded), _comparable(found)
    tolerance = max(_TOLERANCE[record.run.precision] for record in (recorded, found))
    results = _results(recorded.result, found.result, tolerance)
    return (*_between((), old, new), *results)


def explain(found: Sequence[Difference]) -> Iterator[Diagnostic]:
    """A diagnostic for each of the first few differences in each part of a record."""
    for kind, group in groupby(found, _kind):
        alike = list(group)
        for one in alike[:_MOST_OF_A_KIND]:
            key = "record.differs" if one.matters else "record.other-version"
            yield diagnostic(
                key, field=one.field, recorded=_shown(one.recorded), found=_shown(one.found)
            )
        if alike[0].matters and len(alike) > _MOST_OF_A_KIND:
            yield diagnostic("record.differs-more", field=kind, count=len(alike) - _MOST_OF_A_KIND)


def _kind(difference: Difference) -> str:
    return field_name(difference.path[: 2 if difference.path[0] == "result" else 1])


def _shown(value: object) -> Phrase | str:
    return phrase("record.absent") if value is None else json.dumps(value, ensure_ascii=False)[:400]


def _comparable(record: Record) -> dict[str, Any]:
    fields = replace(record, result=Result({}, None, record.result.truncated, None)).to_json()
    del fields["source"]["path"]
    return fields | {"packages": integrities(record.packages)}


def _between(path: Field, old: object, new: object) -> Iterator[Difference]:
    return starmap(Difference, differences(old, new, path))


def _results(old: Result, new: Result, tolerance: float) -> Iterator[Difference]:
    for key in sorted({key for key, _ in old.counts.items() ^ new.counts.items()}):
        if (then := old.counts.get(key, 0)) != (now := new.counts.get(key, 0)):
            yield Difference(("result", "counts", key), then, now)
    if old.rows != new.rows:
        before, after = ({str(i): row for i, row in enumerate(r.rows or ())} for r in (old, new))
        yield from _between(("result", "rows"), before, after)
    listed, relisted = old.probabilities or {}, new.probabilities or {}
    # Where a list is cut short, rounding decides which of the least likely states it keeps.
    cut, recut = (
        min((r.probabilities or {}).values(), default=0) * r.truncated for r in (old, new)
    )
    for key in sorted({*listed, *relisted}):
        if abs(listed.get(key, cut) - relisted.get(key, recut)) > tolerance:
            yield Difference(("result", "probabilities", key), listed.get(key), relisted.get(key))
