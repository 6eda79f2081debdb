"""What differs between two records, field by field."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct

from nm_core import Diagnostic
from nm_core.diagnostics import Phrase, diagnostic, phrase
from nm_passes.records.schema import Record, Result

# Amplitudes may differ in their last bits between processors.
_TOLERANCE = {"double": 1e-9, "single": 1e-5}
_MOST_OF_A_KIND = 8


class Difference(Struct, frozen=True):
    path: tuple[str, ...]
    recorded: object
    found: object
    """Either is `None` where that side has no such field."""

    @property
    def field(self) -> str:
        return ".".join(self.path)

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


def explain(differences: Sequence[Difference]) -> Iterator[Diagnostic]:
    """A diagnostic for each of the first few differences in each part of a record."""
    for kind, group in groupby(differences, _kind):
        alike = list(group)
        for one in alike[:_MOST_OF_A_KIND]:
            key = "record.differs" if one.matters else "record.other-version"
            yield diagnostic(
                key, field=one.field, recorded=_shown(one.recorded), found=_shown(one.found)
            )
        if alike[0].matters and len(alike) > _MOST_OF_A_KIND:
            yield diagnostic("record.differs-more", field=kind, count=len(alike) - _MOST_OF_A_KIND)


def _kind(difference: Difference) -> str:
    return ".".join(difference.path[: 2 if difference.path[0] == "result" else 1])


def _shown(value: object) -> Phrase | str:
    return phrase("record.absent") if value is None else json.dumps(value, ensure_ascii=False)[:400]


def _comparable(record: Record) -> dict[str, Any]:
    fields = msgspec.to_builtins(record)
    del fields["result"], fields["source"]["path"]
    fields["packages"] = {f"{p.name}@{p.version}": p.integrity for p in record.packages}
    return dict(fields)


def _between(path: tuple[str, ...], old: object, new: object) -> Iterator[Difference]:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            yield from _between((*path, key), old.get(key), new.get(key))
    elif old != new:
        yield Difference(path, old, new)


def _results(old: Result, new: Result, tolerance: float) -> Iterator[Difference]:
    for key in sorted({*old.counts, *new.counts}):
        if (then := old.counts.get(key, 0)) != (now := new.counts.get(key, 0)):
            yield Difference(("result", "counts", key), then, now)
    if old.rows != new.rows:
        before, after = ({str(i): row for i, row in enumerate(r.rows or ())} for r in (old, new))
        yield from _between(("result", "rows"), before, after)
    yield from _between(("result", "truncated"), old.truncated, new.truncated)
    listed, relisted = old.probabilities or {}, new.probabilities or {}
    # Where a list is cut short, rounding decides which of the least likely states it keeps.
    cut, recut = (
        min((r.probabilities or {}).values(), default=0) * r.truncated for r in (old, new)
    )
    for key in sorted({*listed, *relisted}):
        if abs(listed.get(key, cut) - relisted.get(key, recut)) > tolerance:
            yield Difference(("result", "probabilities", key), listed.get(key), relisted.get(key))
