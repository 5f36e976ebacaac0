"""The values that the modules of this package pass around.

A file is known by its key: `./src/a.py` inside the project, whose own key is `.`, and its absolute
path with forward slashes outside.
"""

import stat
from typing import Literal, NamedTuple

ROOT = "."

# Git's state is recorded like files, under modes that no file has.
REF, STASH, REMOTES, INDEX, REFLOGS = 1, 2, 3, 4, 5

Gap = Literal["", "output", "skip", "large", "no room", "unreadable", "pending", "git"]
"""Why there is no copy of a file, or of what is in a folder."""

GAPS = {
    "large": "it is larger than max_file",
    "skip": "it is under `skip`",
    "no room": "there was no room for it",
    "unreadable": "it could not be read",
    "pending": "it had not been saved yet",
}

Actor = Literal["agent", "user", "unknown", "undo"]


class Limits(NamedTuple):
    """What to keep. Without `copies`, changes are recorded but cannot be taken back."""

    keep_days: float = 14
    max_size: int = 5_000_000_000
    max_file: int = 100_000_000
    skip: tuple[str, ...] = ()
    copies: bool = True


class Entry(NamedTuple):
    """One state of a file, a link, a folder or a part of git's state."""

    mode: int
    content: bytes = b""
    """Git's object id for the bytes. Empty for a folder, and for a file that was not read."""
    size: int = 0
    stamp: int = 0
    """A digest of the file's times, size and inode, or 0 if it may change without showing there."""
    gap: Gap = ""
    owner: str = ""
    """The session whose agent made the file, if nobody else has had a hand in it."""
    unsaved: bytes = b""
    """The user's last version of the file, unless git had it. It outlasts the agent's edits."""

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_git_state(self) -> bool:
        return not stat.S_IFMT(self.mode)


def same_content(one: Entry, other: Entry) -> bool:
    """Whether two entries are of one kind and hold the same, whatever their permissions."""
    if stat.S_IFMT(one.mode) != stat.S_IFMT(other.mode):
        return False
    if one.is_folder:
        return True
    return one.content == other.content if one.content and other.content else one.stamp == other.stamp


def same(one: Entry | None, other: Entry | None) -> bool:
    """Whether two states of a path are equal. None stands for no file."""
    if one is None or other is None:
        return one is other
    return one.mode == other.mode and same_content(one, other)


class Difference(NamedTuple):
    """How one path changed."""

    key: str
    before: Entry | None
    after: Entry | None

    @property
    def kind(self) -> Literal["created", "modified", "deleted"]:
        if self.before is None:
            return "created"
        return "deleted" if self.after is None else "modified"

    @property
    def is_in_git(self) -> bool:
        """Whether this is git's own data, and no file of the work tree."""
        return "/.git/" in f"{self.key}/" or any(e.is_git_state for e in (self.before, self.after) if e)

    @property
    def is_folder(self) -> bool:
        return all(entry.is_folder for entry in (self.before, self.after) if entry)


class Call(NamedTuple):
    """A tool call, or an undo, that may change files."""

    session: str
    id: str
    tool: str = ""
    summary: str = ""
    agent: str = ""
    """The subagent that made the call."""
    files: tuple[str, ...] = ()
    """The keys that it changes, if it can change no others."""
    places: tuple[str, ...] = ()
    """The keys outside the project that it names or works in."""
    actor: Actor = "agent"
    state: Literal["running", "asked", "background", "overdue", "ended"] = "running"
    """`asked` waits for the user's answer. `overdue` has run so long that it may never report an end."""
    started: float = 0
    questioned: bool = False
    """Whether a hook put it to the user, who has then approved what it does."""
    only_tests: bool = False
    """Whether it only runs tests, so that source code which changes meanwhile may be the user's save."""
    targets: tuple[str, ...] = ()
    """Beside a background command, the keys that its words stand for, with `*` for what is unknown."""


class Step(NamedTuple):
    """The changes of one call, or those that were found between two calls."""

    number: int
    time: float
    actor: Actor
    session: str = ""
    call: str = ""
    tool: str = ""
    summary: str = ""
    lost: str = ""
    """The user's unsaved work that the step destroyed, in words."""
    undone_by: int = 0


def split(key: str) -> tuple[str, str]:
    """The folder, with its final slash, and the name."""
    folder, slash, name = key.rpartition("/")
    return folder + slash, name


def parent_of(key: str) -> str:
    return key.rpartition("/")[0]


def shown(key: str) -> str:
    """A key as the user would write it."""
    return key.removeprefix("./")
