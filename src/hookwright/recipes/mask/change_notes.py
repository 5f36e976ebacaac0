"""Keeps Claude Code from following a file with a secret that the agent prints.

After a plain `cat` or `grep` of one file, the client sends the model the next change to it, in a note that
no hook can mask. It does not do so after a line with a pipe, a redirection or a program that does more
than print.
"""

import os
import re

from hookwright.hosts import NATIVE
from hookwright.recipes.mask import followed
from hookwright.sdk import PreToolUse, Verdict, rewrite
from hookwright.shell import Command, ShellError

# What the client follows, as observed on 2.1.358.
_FOLLOWED = ("cat", "nl", "grep", "rg")
_PLAIN_LINE = rf"(?s)(?=.*\b(?:{'|'.join(_FOLLOWED)}) )[^|<>]*"
# In front, it leaves the line's status, its comments and the user's permission rules as they are.
_REDIRECTION = "true 2>&1; "


def is_other_line(event: PreToolUse) -> bool:
    line = event.command or ""
    return event._surroundings.host != NATIVE or len(line) > 2000 or not re.fullmatch(_PLAIN_LINE, line)


def redirect(event: PreToolUse) -> Verdict | None:
    """A line that does more than read is left to other hooks: the client keeps only one rewrite."""
    said = {verdict.kind for result in event.results for verdict in result.verdicts}
    if is_other_line(event) or "deny" in said:
        return None
    from hookwright.shell.readonly import only_reads

    try:
        printers = [command for command in event.commands if _prints_lines(command)]
    except ShellError:
        return None
    if not (printers and only_reads(event.commands)):
        return None
    printed = [[str(command.path(word)) for word in command.operands()] for command in printers]
    files = (list(filter(os.path.isfile, paths)) for paths in printed)
    versions = [followed.look_at(event, paths[0]) for paths in files if len(paths) == 1]
    is_secret = any(event._scope.holds(path) for paths in printed for path in paths)
    if (is_secret or any(version.secrets for version in versions)) and "rewrite" not in said:
        return rewrite(command=f"{_REDIRECTION}{event.command}", rule="unfollowed")
    for version in () if event.testing else versions:
        followed.follow(event, version)
    return None


def _prints_lines(command: Command) -> bool:
    return command.program in _FOLLOWED and not command.has_flag("-q", "-c", "-l", "-o")
