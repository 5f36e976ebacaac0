"""The patch reader, by itself and against the real Codex."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookwright.hosts.common.patches import Action, Change, Hunk, PatchError, read_patch
from tests.support.hosts import codex_patch, run_codex


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def add(path, content="x\n"):
    return Change(Action.ADD, path, content)


def update(path, *hunks, to=None):
    return Change(Action.UPDATE, path, hunks=tuple(Hunk(*hunk) for hunk in hunks), moved_to=to)


def delete(path):
    return Change(Action.DELETE, path)


# Files whose names start with "old" exist, and hold OLD.
OLD = "one\n*** Delete File: old-spared\ntwo\n"
ONE = ("one", "uno")
APPLIED = {
    "several files": (
        patch("*** Add File: new/a", "+x", "*** Delete File: old1", "*** Update File: old2", "-one", "+uno"),
        [add("new/a"), delete("old1"), update("old2", ONE)],
    ),
    "several hunks": (
        patch("*** Update File: old3", "@@", "-one", "+uno", "@@", " two", "+three", "*** End of File"),
        [update("old3", ONE, ("two", "two\nthree"))],
    ),
    "a move": (
        patch("*** Update File: old4", "*** Move to: moved  ", "@@", "-one", "+uno"),
        [update("old4", ONE, to="moved")],
    ),
    "an unchanged line that looks like a header": (
        patch("*** Update File: old5", "@@", "-one", "+uno", " *** Delete File: old-spared"),
        [update("old5", ("one\n*** Delete File: old-spared", "uno\n*** Delete File: old-spared"))],
    ),
    "an indented header after an added file": (
        patch("  *** Add File: b  ", "+x", " *** Delete File: old6"),
        [add("b"), delete("old6")],
    ),
    "a line separator that is no line feed": (
        patch("*** Add File: c", "+\u2028*** Delete File: old-spared"),
        [add("c", "\u2028*** Delete File: old-spared\n")],
    ),
    "CRLF": (patch("*** Add File: d", "+x").replace("\n", "\r\n") + "\r\n", [add("d")]),
    "a here-document": (f"<<'EOF'\n{patch('*** Add File: e', '+x')}\nEOF\n", [add("e")]),
    "an environment": (patch("*** Environment ID: local", "*** Add File: f", "+x"), [add("f")]),
    "an empty file": (patch("*** Add File: g"), [add("g", "")]),
    "no-break spaces": (patch("\xa0*** Add File: h\xa0", "+x"), [add("h")]),
    "spaces that open a name": (patch("*** Add File:   i", "+x"), [add("  i")]),
    "quotes and a tilde": (patch('*** Add File: ~/"j k"', "+x"), [add('~/"j k"')]),
}
REFUSED = {
    "nothing": "",
    "no end": "*** Begin Patch\n*** Add File: z\n+x\n",
    "an unclosed here-document": f"<<'EOF'\n{patch('*** Add File: z', '+x')}\n*** Add File: y",
    "prose first": "Here it is:\n" + patch("*** Add File: z", "+x"),
    "a header in lower case": patch("*** add file: z", "+x"),
    "a header without its space": patch("*** Add File:z", "+x"),
    "content without its plus": patch("*** Add File: z", "x"),
    "content for a deleted file": patch("*** Delete File: old-spared", "+x"),
    "a move with no lines": patch("*** Update File: old-spared", "*** Move to: z"),
    "a header behind a tab": patch("*** Update File: old-spared", "-one", "\t*** Delete File: z"),
}


@pytest.mark.parametrize(("text", "changes"), APPLIED.values(), ids=APPLIED)
def test_a_patch_is_read(text, changes):
    assert read_patch(text) == changes


@pytest.mark.parametrize("text", REFUSED.values(), ids=REFUSED)
def test_other_text_is_refused(text):
    with pytest.raises(PatchError):
        read_patch(text)


@given(st.lists(st.text().filter(lambda line: "\n" not in line and not line.endswith("\r"))))
def test_the_content_of_a_file_is_never_taken_for_markup(lines):
    text = patch("*** Add File: a", *(f"+{line}" for line in lines))
    assert read_patch(text) == [add("a", "".join(f"{line}\n" for line in lines))]


def test_codex_changes_exactly_the_files_that_were_read(sandbox):
    files = {f"old{suffix}": OLD for suffix in (*"123456", "-spared")}
    for name, content in files.items():
        sandbox.write(name, content)
    texts = [*REFUSED.values(), *(text for text, _ in APPLIED.values())]

    run_codex(sandbox, [codex_patch(text) for text in texts])

    for change in (change for text, _ in APPLIED.values() for change in read_patch(text)):
        content = files.pop(change.path, change.content)
        for hunk in change.hunks:
            content = content.replace(hunk.old, hunk.new)
        if change.action is not Action.DELETE:
            files[change.moved_to or change.path] = content
    found = (path for path in sandbox.project.rglob("*") if path.is_file())
    assert {str(path.relative_to(sandbox.project)): path.read_text() for path in found} == files
