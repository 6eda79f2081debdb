import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nm_core import CompileError, Source
from nm_core.artifacts import MOST_MARKS, Closed, read_artifact
from nm_core.json_fields import differences, field_name, locate

AWKWARD = st.text('a,:"\\[]{} \nç', max_size=4)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | AWKWARD,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
)


def fields_of(value, field=()):
    yield field, value
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from fields_of(value[step], (*field, step))


@given(DOCUMENTS, st.sampled_from([None, 0, "\t"]), st.sampled_from([(",", ":"), (" , ", " : ")]))
def test_every_field_is_found_in_any_layout(document, indent, separators):
    source = Source(" " + json.dumps(document, indent=indent, separators=separators))
    for field, value in fields_of(document):
        span, written = locate(source, *field), json.dumps(value)
        key = json.dumps(field[-1]) + separators[1] if field and isinstance(field[-1], str) else ""
        assert span.text == key + (written[0] if isinstance(value, dict | list) else written)
        assert locate(source, *field, "absent", 0) == span


def test_a_name_inside_a_text_or_another_object_is_not_the_field():
    source = Source('{"a": "\\"size\\": 1", "b": {"size": 2}, "size": 3}')
    assert locate(source, "size").text == '"size": 3'


def test_lists_of_objects_differ_by_item_and_others_whole():
    old = {"same": 1, "rows": [{"a": 1}, {"a": 2}], "angles": [1, 2], "gone": 0}
    new = {"same": 1, "rows": [{"a": 1}, {"a": 3}, {"a": 4}], "angles": [1, 3]}
    assert [(field_name(field), *values) for field, *values in differences(old, new)] == [
        ("rows[1].a", 2, 3),
        ("rows[2]", None, {"a": 4}),
        ("angles", [1, 2], [1, 3]),
        ("gone", 0, None),
    ]


class Part(Closed, frozen=True):
    bit_count: int


class Whole(Closed, frozen=True):
    format: str
    parts: tuple[Part, ...] = ()
    named: dict[str, Part] | None = None


def refusal(text):
    with pytest.raises(CompileError) as raised:
        read_artifact(text, {"1": Whole}, limit=1 << 30)
    return raised.value.diagnostics[0]


@pytest.mark.parametrize(
    ("text", "code", "marked"),
    [
        ('{"parts": [], "format": "2"}', 3, '"format": "2"'),
        ('{"parts": []}', 3, "{"),
        ('{"format": "1", "parts": [{"bitCount": 1}, {"bitCount": "2"}]}', 4, '"bitCount": "2"'),
        ('{"format": "1", "parts": [{"bitCount": 1, "a.b": 2}]}', 4, '"a.b": 2'),
        ('{"format": "1", "parts": [7]}', 4, "7"),
        ('{"format": "1", "extra": null}', 4, '"extra": null'),
        ('{"format": "1", "named": {"x": {"x": 1}}}', 4, '"named": {'),
    ],
)
def test_a_refusal_points_at_its_field(text, code, marked):
    found = refusal(text)
    assert (found.code, found.span.text) == (f"NM-ARTIFACT-00{code}", marked)


def test_too_many_values_are_refused_unparsed():
    assert "too many values" in refusal("[" + "[]," * (MOST_MARKS // 2)).message
