"""Searches git's index as bytes, to rule out what would otherwise take a git process to ask."""

import os

from hookwright.system.resident import before_slow_work
from hookwright.system.walk import names_in_folder

# Two bytes of flags come right before an entry's path. The first is 0x80 or more with
# `--assume-unchanged`. An entry with extended flags, such as `--skip-worktree`, has those there instead.
_ASSUME_UNCHANGED = 0x80
_EXTENDED_FLAGS = (b"\x20\0", b"\x40\0", b"\x60\0")
_HEADER_BYTES = 12
# Past these, the search takes too long for the server itself.
_LARGE_BYTES = 16_000_000
_MANY_PATHS = 5_000


class Index:
    """Paths are from the top of the work tree. Where the search cannot tell, the answer is True."""

    def __init__(self, git_folder: str) -> None:
        self._data = _read(git_folder)
        self._found: dict[str, bool] = {}

    def may_hold(self, text: str) -> bool:
        """False if no tracked path holds this text."""
        if text not in self._found:
            self._found[text] = self._data is None or not text.isascii() or text.encode() in self._data
        return self._found[text]

    def may_overlook(self, prefix: str) -> bool:
        """False if git was told to overlook the changes of no path that starts with `prefix`."""
        if self._data is None or not prefix or not prefix.isascii():
            return True
        text, position, count = prefix.encode(), _HEADER_BYTES, 0
        while (position := self._data.find(text, position + 1)) >= 0:
            flags = self._data[position - 2 : position]
            if flags[0] >= _ASSUME_UNCHANGED or flags in _EXTENDED_FLAGS:
                return True
            if (count := count + 1) == _MANY_PATHS:
                before_slow_work()
        return False


def _read(git_folder: str) -> bytes | None:
    """The index, unless it is of a kind that does not spell out every path."""
    try:
        with open(f"{git_folder}/index", "rb") as file:
            if os.fstat(file.fileno()).st_size > _LARGE_BYTES:
                before_slow_work()
            data = file.read()
    except OSError as error:
        return b"" if isinstance(error, FileNotFoundError) else None
    is_split = any(name.startswith("sharedindex.") for name in names_in_folder(git_folder))
    return None if is_split or data[7:8] == b"\4" else data
