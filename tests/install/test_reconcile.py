"""Our entries go into a settings text and out again, and the user's stay as they are."""

import json

from hypothesis import given
from hypothesis import strategies as st

from hookwright.install.jsontext import JsonText
from hookwright.install.reconcile import Settings, our_groups

OURS = {"type": "command", "command": '. "$CLAUDE_PROJECT_DIR/.claude/hookwright.sh"'}
THEIRS = {"type": "command", "command": "./lint.sh"}
EVENTS = st.sampled_from(["PreToolUse", "Stop", "SessionStart"])


def group(*handlers, **fields):
    return {**fields, "hooks": list(handlers)}


def edited(text, wanted, empties=None):
    return Settings(text, "host", {} if empties is None else empties, comments=True).with_groups(wanted)


values = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.text('é😀"\\/*{], '),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("hooks"), inner),
    max_leaves=3,
)
settings = st.fixed_dictionaries(
    {},
    optional={
        "model": values,
        "hooks": st.dictionaries(EVENTS, st.lists(st.sampled_from([group(THEIRS), group()]), max_size=2)),
        "env": values,
    },
)
our_lists = st.lists(st.sampled_from([group(OURS), group(OURS, matcher="Bash")]), min_size=1, max_size=2)
wanted_groups = st.dictionaries(EVENTS, our_lists, min_size=1)


@st.composite
def texts(draw):
    """Settings as a program writes them, or with any white space and comments between their parts."""
    data = draw(settings)
    encoder = json.JSONEncoder(indent=draw(st.sampled_from([None, 2, 4, "\t"])), ensure_ascii=False)
    gaps = draw(st.sampled_from([[""], ["", " ", "\n", "\t"], ["", "\n", " // a, }\n", '/* " */']]))
    text = "".join(draw(st.sampled_from(gaps)) + part for part in encoder.iterencode(data))
    text = draw(st.sampled_from(["", "\ufeff"])) + text + draw(st.sampled_from(["", "\n", "\n\n"]))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@given(
    st.sampled_from([None, "", "\n", "\ufeff"]) | texts() | texts(),
    st.lists(wanted_groups, min_size=1, max_size=3),
)
def test_after_any_installs_uninstall_restores_every_byte(original, rounds):
    text, empties = original, {}
    for wanted in rounds:
        text = edited(text, wanted, empties)
        assert our_groups(JsonText(text, comments=True).data) == wanted
        assert edited(text, wanted, empties) == text
    assert edited(text, {}, empties) == original


def test_a_changed_group_keeps_its_position():
    text = json.dumps({"hooks": {"Stop": [group(THEIRS), group(OURS), group(THEIRS)]}})
    wanted = group(OURS | {"timeout": 9})
    assert json.loads(edited(text, {"Stop": [wanted]}))["hooks"]["Stop"] == [
        group(THEIRS),
        wanted,
        group(THEIRS),
    ]


def test_a_handler_that_the_user_put_in_our_group_is_left_there():
    text = json.dumps({"hooks": {"Stop": [group(OURS, THEIRS, matcher="a")]}})
    assert edited(text, {"Stop": [group(OURS, matcher="a")]}) == text
    assert json.loads(edited(text, {})) == {"hooks": {"Stop": [group(THEIRS, matcher="a")]}}
    moved = json.loads(edited(text, {"Stop": [group(OURS)]}))
    assert moved == {"hooks": {"Stop": [group(THEIRS, matcher="a"), group(OURS)]}}


def test_an_entry_that_a_merge_doubled_becomes_one_again():
    text = json.dumps({"hooks": {"Stop": [group(OURS), group(OURS)]}})
    assert json.loads(edited(text, {"Stop": [group(OURS)]})) == {"hooks": {"Stop": [group(OURS)]}}


def test_a_comment_added_to_a_file_of_ours_keeps_the_file():
    text = "// mine\n" + edited(None, {"Stop": [group(OURS)]})
    assert edited(text, {}) == "// mine\n{}\n"
