"""Edits to JSON text keep its layout, and can be undone to the byte."""

import pytest

from hookwright.install.jsontext import JsonText


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n  "a": 1\n}\n', '{\n  "a": 1,\n  "b": [\n    2\n  ]\n}\n'),
        ('{\r\n\t"a": 1\r\n}', '{\r\n\t"a": 1,\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}'),
        ('\ufeff{\n    "é": 1.0  \n}', '\ufeff{\n    "é": 1.0,\n    "b": [\n        2\n    ]  \n}'),
        ('{"a":1}', '{"a":1,"b":[2]}'),
        ('{ "a": "}," }', '{ "a": "},", "b": [2] }'),
        ("{\n}", '{\n  "b": [\n    2\n  ]\n}'),
        ('{\n  "a": "//" // why\n}', '{\n  "a": "//", // why\n  "b": [\n    2\n  ]\n}'),
        ('{"a": 1 // why, \n}', '{"a": 1, "b": [2] // why, \n}'),
        ("{ /* none */ }", '{\n  "b": [\n    2\n  ] /* none */ }'),
    ],
)
def test_a_new_member_follows_the_layout_and_leaves_no_trace(before, after):
    edited = JsonText(before, comments=True).append((), [2], key="b")
    assert edited.text == after
    assert edited.remove(("b",)).text == before


@pytest.mark.parametrize(
    ("before", "index", "after"),
    [
        ("[1, 2, 3]", 0, "[2, 3]"),
        ("[1, 2, 3]", 1, "[1, 3]"),
        ("[\n  1,\n  2\n]", 0, "[\n  2\n]"),
        ("[ 1\n, 2\n]", 1, "[ 1\n\n]"),
        ("[1, // one\n 2]", 1, "[1 // one\n ]"),
        ("[1, // one\n 2, 3]", 1, "[1, // one\n 3]"),
        ("[1, /* one */\n 2]", 1, "[1 /* one */]"),
        ("[1 /* , */, 2]", 0, "[ /* , */2]"),
    ],
)
def test_any_member_can_be_removed(before, index, after):
    assert JsonText(f'{{"a": {before}}}', comments=True).remove(("a", index)).text == f'{{"a": {after}}}'


def test_a_replaced_value_keeps_its_place_and_indentation():
    text = JsonText('{\n  "a": {\n    "x": 1\n  },\n  "b": [1]\n}')
    edited = text.replace(("a",), {"y": 2}).replace(("b",), [2, 3])
    assert edited.text == '{\n  "a": {\n    "y": 2\n  },\n  "b": [2, 3]\n}'


def test_comments_are_a_fault_where_the_host_has_none():
    with pytest.raises(ValueError, match="line 2"):
        JsonText("{\n// why\n}")
