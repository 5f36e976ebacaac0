"""Defines the effects of a tool call, such as a deletion, independent of its spelling.

A rule reads one parsed command and yields effects. It changes no state, which the reducer does, and it
does not decide whether they matter, which the policies do once for all programs.

Each `path` is absolute, as `Command.path` gives it, and may still hold a glob or an unknown part.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Self

from hookwright.catalog.records import Decision
from hookwright.shell import Argument, Command
from hookwright.shell.invocation import Invocation
from hookwright.shell.tree import Node

NAMED = 3
"""How many files or branches a message names."""

SAVE_MAY_FAIL = "The line goes on even if its save fails: join the commands with &&."
STANDARD_INPUT = "/dev/stdin"
SELF_APPROVAL = "approve a call in the user's place, which only they can do, in a terminal of their own"

Reach = Literal["staged", "unstaged", "tracked", "untracked", "ignored"]
RefChangeKind = Literal[
    "switch", "rename", "commit", "anchor", "track", "apply-stash", "pop-stash", "drop-stash"
]


class Delete(NamedTuple):
    """A file is removed or, if `recursive`, a folder with all that is in it."""

    path: Argument
    recursive: bool = False
    swept: bool = False
    """Whether the command does not name it, so that the agent may not know it goes."""


class Overwrite(NamedTuple):
    """A file's content is replaced. A file that does not exist yet is created."""

    path: Argument
    content: Literal["other", "nothing", "authored", "edited"] = "other"
    """`authored` is text spelled out in the command, `edited` the same through a file tool."""

    @classmethod
    def with_text(cls, path: Argument, text: str | None) -> Self:
        """An overwrite with `text`, or with a program's output if that is None."""
        return cls(path, "other" if text is None else "authored" if text.strip() else "nothing")


class Change(NamedTuple):
    """A file is appended to or edited in place, so that what it held is largely kept."""

    path: Argument


class Copy(NamedTuple):
    """`source`, a file or folder, comes to be at `target`."""

    source: Argument
    target: Argument
    moves: bool = False
    into: bool = True
    """Whether a `target` that is a folder receives `source` under its own name."""
    replaces: bool = True
    """Whether files already at `target` give way."""
    mirrors: bool = False
    """Whether files at `target` that `source` lacks are deleted."""
    excluded: Sequence[str] = ()
    """Name patterns that are left alone."""


class Permit(NamedTuple):
    """The owner or mode of a whole tree changes."""

    path: Argument
    repairs: bool = False
    """Whether it is of the kind that gives the user their own files back, or shuts others out."""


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
    prints_more: bool = False
    """Whether it may print other lines than `patterns` match, such as those around a match."""


class Reveal(NamedTuple):
    """A file's content reaches the model. With `search`, so may that of files below a folder."""

    path: Argument
    search: Search | None = None


class Destination(NamedTuple):
    """Another machine, or a service."""

    name: str
    is_own: bool = False
    """Whether it takes the user's login, so that it may be their server and meant to have the secret."""


class Record(NamedTuple):
    """A step by which content gets into the history of the repository at `root`, or is kept out."""

    action: Literal["stage", "unstage", "delete", "commit", "push"]
    root: str
    paths: Sequence[str] = ()
    """Absolute pathspecs or, for a push, the revisions that it sends."""
    reach: Reach = "tracked"


class Harm(NamedTuple):
    """Damage that the rule has already established, such as a dropped table.

    `rule` is an id in `ruleset`. `consequence` completes "This would ...",
    and `instead` is a sentence that gives a safer way, if there is one. Both the model and the user read it.
    """

    rule: str
    consequence: str
    instead: str
    decision: Decision = "deny"
    """It is "ask" where the harm is not certain."""
    broader: str = ""
    """The id of a rule that the harm falls under as well. The stricter of their levels applies."""

    @classmethod
    def unchecked(cls, cause: Exception | str) -> Self:
        """The answer where the guard could not do its work."""
        return cls("unchecked", f"run unchecked, because {cause}", "", "ask")

    @classmethod
    def of_disclosure(cls, what: str) -> Self:
        """The harm of printing a secret that is not in a file."""
        instead = 'Pass it on without printing it, or only test that it is set, as with: [ -n "$NAME" ]'
        return cls("secret-read", f"put {what} into the conversation", instead)

    @classmethod
    def of_tampering(cls, what: str, rule: str = "hook-settings") -> Self:
        """The answer to a change of the hooks themselves."""
        return cls(rule, what, "")


class Incidental(NamedTuple):
    """A disclosure among other output and beside its name, as in `env`, which masking makes harmless."""

    effect: Reveal | Harm


Exclusions = Sequence[str | re.Pattern[str]]
"""Name patterns, or regular expressions for a part of the path within a folder."""


class Send(NamedTuple):
    """What would be a disclosure at the terminal goes to another machine instead."""

    what: Reveal | Harm
    to: Destination
    excluded: Exclusions = ()
    """What is left out of a folder."""


class Tamper(NamedTuple):
    """The hooks themselves are switched off or changed. `what` completes "This would ..."."""

    what: str
    rule: str = "hook-settings"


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
    powershell: bool = False
    remote: bool = False
    script: str = ""
    """The path of the script on disk whose text this is."""


class Delegate(NamedTuple):
    """The command does what another would. With `only_shown`, it prints what that one prints."""

    command: Invocation
    only_shown: bool = False
    sent_to: Destination | None = None
    """Where that goes, if not to the model."""


class Mark(NamedTuple):
    """A path is made, loaded into the shell or given a plan to destroy. Or `set -x` is switched."""

    kind: Literal["folder", "sourced", "destroy-plan", "trace-on", "trace-off"]
    path: str = ""


class Content(NamedTuple):
    """A file comes to hold text that the line spells out, or else what the files in `sources` hold."""

    path: str
    text: str = ""
    appends: bool = False
    sources: Sequence[str] = ()


class Save(NamedTuple):
    """Changes in the repository at `root` are saved or brought back. A copy has no root."""

    root: str
    action: Literal["stage", "unstage", "commit", "stash", "unstash", "copy"]
    paths: Sequence[str] = ()
    """What it is limited to. Absolute, and possibly with wildcards."""
    reach: Reach = "tracked"
    """The least known kind of entry that it takes along."""


class RefChange(NamedTuple):
    """The branches of the repository at `root` change. `Repository.apply` has the meaning of each kind."""

    root: str
    kind: RefChangeKind
    name: str | None = None
    upstream: str = ""


# These harm nothing, but later commands of the line depend on them.
StateChange = Mark | Content | Save | RefChange
Effect = (
    Delete
    | Overwrite
    | Change
    | Copy
    | Permit
    | Reveal
    | Incidental
    | Send
    | Record
    | Harm
    | Tamper
    | Push
    | Run
    | Delegate
    | StateChange
)


class Step(NamedTuple):
    """An effect, and where in the call it comes from."""

    effect: Effect
    command: Command | None = None
    """None for a tool that is not a shell."""
    remote: bool = False
    saves: Sequence[Save] = ()
    """The saves that are sure to have worked by then."""
    succeeded: Sequence[Node] = ()
    """The syntax of the commands that are sure to have succeeded by then."""
    script: Command | None = None
    """The command of the line that runs the script on disk in which `command` stands."""
    starters: Sequence[Command] = ()
    """The commands that start the line in which `command` stands, such as `npm run`, outermost first."""


def has_succeeded(command: Command | None, succeeded: Sequence[Node]) -> bool:
    """Whether the command, or a function or wrapper around it, is among those that have succeeded."""
    return command is None or any(each.node in succeeded for each in (command, *command.wrappers))


def listed(names: Iterable[str]) -> str:
    """The first few of `names` for a message."""
    first = list(dict.fromkeys(names))
    if len(first) > NAMED:
        return ", ".join(first[:NAMED]) + " and more"
    return " and ".join(filter(None, (", ".join(first[:-1]), *first[-1:])))


def as_sent(disclosure: Effect, to: Destination) -> Send:
    """A disclosure that goes to another machine, where no masking helps."""
    what = disclosure.effect if isinstance(disclosure, Incidental) else disclosure
    assert isinstance(what, Reveal | Harm)
    return Send(what, to)


def is_disclosure(effect: Effect) -> bool:
    """Whether the effect lies in what is printed."""
    return isinstance(effect, Reveal | Incidental) or (
        isinstance(effect, Harm) and effect.rule == "secret-read"
    )
