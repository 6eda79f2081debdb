"""The fields of a JSON document: what one is called, where it stands, and which ones differ."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, zip_longest

from nm_core.source import Source, Span

Field = tuple[str | int, ...]
"""The keys and indices that lead to a value."""

_decode = json.JSONDecoder().raw_decode
_TOKEN = re.compile(r"[^ \t\n]")


def field_name(field: Field) -> str:
    """Such as `rows[7].bits`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in field)
    return "".join(steps).removeprefix(".")


def locate(source: Source, *field: str | int) -> Span:
    """A field and its value in valid JSON or, if it is absent, the nearest one around it."""
    text = source.text
    start = value = _next_token(text, 0)
    with suppress(StopIteration, RecursionError):
        for step in field:
            start, value = next(place for name, place in _members(text, value) if name == step)
    return Span(source, start, value + 1 if text[value] in "[{" else _decode(text, value)[1])


def differences(
    old: object, new: object, field: Field = ()
) -> Iterator[tuple[Field, object, object]]:
    """Each field that differs, with both values. `None` stands for an absent one.

    A list of objects is compared item by item, and any other list as a whole.
    """
    if old == new:
        return
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            yield from differences(old.get(key), new.get(key), (*field, key))
    elif (before := _objects(old)) and (after := _objects(new)):
        for index, pair in enumerate(zip_longest(before, after)):
            yield from differences(*pair, (*field, index))
    else:
        yield field, old, new


def _objects(value: object) -> Sequence[object]:
    holds_objects = isinstance(value, list | tuple) and value and isinstance(value[0], Mapping)
    return value if holds_objects else ()  # type: ignore[return-value]


def _members(text: str, at: int) -> Iterator[tuple[str | int, tuple[int, int]]]:
    """Each key or index of the object or list at an offset, with its start and its value's."""
    if (bracket := text[at]) not in "[{":
        return
    for index in count():
        name = index
        at = start = _next_token(text, at + 1)
        if text[at] in "]}":
            return
        if bracket == "{":
            name, at = _decode(text, at)
            at = _next_token(text, _next_token(text, at) + 1)
        yield name, (start, at)
        if text[at := _next_token(text, _decode(text, at)[1])] != ",":
            return


def _next_token(text: str, at: int) -> int:
    found = _TOKEN.search(text, at)
    assert found is not None
    return found.start()
