"""Fuzzes the reader of Codex's patches: `python fuzz/patches.py -max_total_time=600`.

The reader may refuse a text, but only with `PatchError`, and it must never overlook a file.
"""

import sys

import atheris

with atheris.instrument_imports(include=["hookwright.hosts.common.patches"]):
    from hookwright.hosts.common.patches import Action, PatchError, read_patch

# Random bytes would hardly ever get past the first line, so the low ones stand for the format's own words.
WORDS = [
    "*** Begin Patch\n", "\n*** End Patch", "\n*** Move to: ", "\n*** End of File", "\n*** Environment ID: ",
    "\n@@", "\n+", "\n-", "\n ", "\r\n", "\n", "<<'EOF'\n", "\nEOF", "\u2028", "\xa0", "\ud800",
    *(f"\n{action.value}" for action in Action),
    *(action.value for action in Action),
]  # fmt: skip


def check(text: str) -> None:
    try:
        changes = read_patch(text)
    except PatchError:
        return
    found = [change.action.value + change.path for change in changes]
    for line in text.split("\n")[1:-1]:
        if line.startswith(tuple(action.value for action in Action)):
            assert line.rstrip() in map(str.rstrip, found), line
    for change in changes:
        assert change.path
        assert change.action.value + change.path in text
        assert bool(change.hunks) == (change.action is Action.UPDATE)


def test_one_input(data: bytes) -> None:
    text = "".join(WORDS[byte] if byte < len(WORDS) else chr(byte) for byte in data)
    check(text)
    check(f"*** Begin Patch\n{text}\n*** End Patch")


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
