"""Whether a shell call may have changed source files, and where.

A call that only reads, waits or runs tests cannot have, so whatever changed meanwhile is the user's.
Anything that is not listed here may write.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from hookwright.sdk import ToolEvent

if TYPE_CHECKING:
    from hookwright.shell import Command

_READERS = frozenset(
    """
    : [ [[ ag basename cat cd cmp cut date df diff dirname du echo env exit export false fd file find grep
    head jq less ls mkdir nl popd printf ps pushd pwd read realpath rg seq set sleep stat tail test tr tree
    true type uniq wait wc which
    jest mocha mypy phpunit pyright pytest rspec tox tsc vitest
    """.split()
)
# By a program's first words. These take long enough for the user to save a file meanwhile.
_SCRIPTS = ("test", "typecheck", "run test", "run typecheck")
_READING_VERBS: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _SCRIPTS),
    **dict.fromkeys(
        ("make", "just", "mvn", "mvnw", "gradle", "gradlew", "dotnet", "swift", "mix"), ("test",)
    ),
    "python": ("-m pytest", "-m unittest", "-m mypy", "manage.py test"),
    "cargo": ("build", "check", "clippy", "nextest", "test"),
    "go": ("build", "test", "vet"),
    "docker": ("build", "logs", "ps", "pull", "push", "compose build", "compose logs", "compose ps"),
    "kubectl": ("describe", "get", "logs", "rollout", "wait"),
    "gh": ("issue", "run list", "run view", "run watch", "pr checks", "pr create", "pr diff", "pr view"),
}
_WRITING_FLAGS = frozenset(("-delete", "-u", "--update", "--updateSnapshot", "--exec", "--init", "--fix"))
# Git's other verbs bring back content that someone else wrote, as `stash pop` does with the user's.
_GIT_EDITS = frozenset(("am", "apply", "mv", "rm"))
_MOST_PLACES = 16


def places_written(event: ToolEvent) -> list[str]:
    """Folders in or below which the call may change files; none if no change is to be laid to it."""
    if event.tool_name != "Bash":
        return [event.cwd]
    from hookwright.shell import ShellError

    try:
        writers = [command for command in event.commands if _may_write(command)]
    except ShellError:
        return [event.cwd]
    # `git stash && make && git stash pop` writes each of the user's changed files anew.
    if not writers or any(map(_moves_stash, event.commands)):
        return []
    # The line may reach into another worktree, which `git status` does not list from here.
    named = [event.cwd]
    for command in writers[:_MOST_PLACES]:
        paths = [command.path(word) for word in command.args[:_MOST_PLACES] if "/" in word]
        paths += [redirect.path for redirect in command.redirects if redirect.writes]
        named += [command.cwd, *(path if os.path.isdir(path) else os.path.dirname(path) for path in paths)]
    return [str(place) for place in dict.fromkeys(named) if os.path.isdir(place)][:_MOST_PLACES]


def _may_write(command: Command) -> bool:
    if any(each.writes and not each.target.startswith("/dev/") for each in command.redirects):
        return True
    if command.is_wrapper:
        return False
    if command.program == "git":
        return _git_verb(command) in _GIT_EDITS
    if command.program == "sed":
        return command.has_flag("-i", "-I", "--in-place")
    if command.program == "sort":
        return command.has_flag("-o", "--output")
    verbs = _READING_VERBS.get(command.program.rstrip(".0123456789"), ())
    reads = command.program in _READERS or any(" ".join(command.args[:count]) in verbs for count in (1, 2))
    return not reads or not _WRITING_FLAGS.isdisjoint(command.args)


def _moves_stash(command: Command) -> bool:
    return _git_verb(command) == "stash" and {"list", "show", "drop"}.isdisjoint(command.args)


def _git_verb(command: Command) -> str | None:
    return next(iter(command.operands(valued=("-C", "-c"))), None) if command.program == "git" else None
