import json

from hypothesis import given
from hypothesis import strategies as st

from hookwright.settings.located import LocatedJson
from hookwright.settings.shapes import members

_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=10,
)


def everything_in(value, path=()):
    yield path, value
    for key, item in members(value):
        yield from everything_in(item, (*path, key))


@given(_VALUES, st.booleans(), st.sampled_from([None, 2, "\t"]))
def test_every_span_holds_its_value(value, escaped, indent):
    text = "\ufeff" + json.dumps([value], ensure_ascii=escaped, indent=indent).replace("\n", "\r\n")
    located = LocatedJson(text)
    for path, expected in everything_in([value]):
        start, end = located.span(path)
        assert json.loads(text[start:end]) == expected


@given(st.text(max_size=8), st.text(max_size=8), st.booleans())
def test_a_part_of_a_string_is_found_through_its_escapes(before, part, escaped):
    text = json.dumps({"a": f"{before}{part}!"}, ensure_ascii=escaped)
    start, end = LocatedJson(text).string_span(("a",), len(before), len(before + part))
    assert json.loads(f'"{text[start:end]}"') == part


def test_a_position_is_that_of_the_key_or_of_the_nearest_that_exists():
    located = LocatedJson('{"é": 1, "a": {\n  "b": [0,\n 1]}}')
    assert located.position(("a",)) == located.position(("a", "absent", 3)) == (1, 10)
    assert located.position(("a", "b", 1)) == (3, 2)
    assert located.span(("a", "absent")) is None


def test_of_equal_keys_the_last_counts_and_the_first_is_reported():
    located = LocatedJson('{"x": [{"a": 1,\n"\\u0061": 2}], "y": {"a": 3}}')
    assert list(located.duplicate_keys()) == [(("x", 0, "a"), (1, 9), (2, 1))]
    assert located.position(("x", 0, "a")) == (2, 1)
