"""What a tool call would do, apart from how it is spelled.

A rule reads one parsed command and yields effects. It does not decide whether they matter: that
takes the file system, git and the user's options, and is done once for all programs.

Each `path` is absolute, as `Command.path` gives it, and may still hold a glob or an unknown part.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from hookwright.shell import Argument, Command

if TYPE_CHECKING:
    from hookwright.guard.scene import Scene


class Delete(NamedTuple):
    """A file is removed or, if `recursive`, a folder with all that is in it."""

    path: Argument
    recursive: bool = False


class Overwrite(NamedTuple):
    """A file's content is replaced. A file that does not exist yet is created."""

    path: Argument
    content: Literal["other", "nothing", "authored", "edited"] = "other"
    """`authored` is text spelled out in the command, `edited` the same through a file tool."""
    text: str | None = None
    """The new content, where the call spells it out."""


class Change(NamedTuple):
    """A file is appended to or edited in place, so that what it held is largely kept."""

    path: Argument
    recursive: bool = False


class Copy(NamedTuple):
    """`source`, a file or folder, comes to be at `target`."""

    source: Argument
    target: Argument
    moves: bool = False
    replaces: bool = True
    """Whether files already at `target` give way."""
    mirrors: bool = False
    """Whether files at `target` that `source` lacks are deleted."""
    excluded: Sequence[str] = ()
    """Name patterns that are left alone."""


class Permit(NamedTuple):
    """The owner or mode changes, of a file or, if `recursive`, a whole tree."""

    path: Argument
    recursive: bool = False


class Search(NamedTuple):
    """Which lines a search of a whole folder prints."""

    patterns: Sequence[str]
    """Regular expressions in Python's syntax. With none, every line is printed."""
    ignore_case: bool = False
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    hidden: bool = True
    """Whether it looks into names that start with a dot."""
    ignored: bool = True
    """Whether it looks into what git ignores."""


class Reveal(NamedTuple):
    """A file's content reaches the model. With `search`, so may that of files below a folder."""

    path: Argument
    search: Search | None = None


class Harm(NamedTuple):
    """Damage that the rule has already established, such as a dropped table.

    `loses` completes "This would ...", and `instead` is a sentence that gives a safer way.
    """

    rule: str
    loses: str
    instead: str
    sure: bool = True
    """Sure harm is denied. Where it cannot be known, the user is asked."""
    hook: Literal["guard", "protect"] = "guard"


class Push(NamedTuple):
    """A branch on a remote is updated, which matters or not by the user's protected branches."""

    branch: str
    how: Literal["update", "force", "delete"] = "update"
    is_default: bool = False
    """Whether it is the remote's default branch."""


class Run(NamedTuple):
    """A further shell line runs, as from inline code or a git alias."""

    line: str
    cwd: Argument


Effect = Delete | Overwrite | Change | Copy | Permit | Reveal | Harm | Push | Run
Rule = Callable[[Command, "Scene"], Iterable[Effect]]
