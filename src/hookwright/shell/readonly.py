"""Decides whether a bash line only reads, or only tests. In doubt it does not: reading skips a checkpoint."""

import re
from collections.abc import Iterable

from hookwright.catalog.records import Reads
from hookwright.catalog.regenerable import is_typed
from hookwright.catalog.vocabulary import BUILD_TOOLS, TEST_RUNNERS, TYPE_CHECKERS
from hookwright.shell.command import STREAMS, Command
from hookwright.shell.invocation import Invocation

_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin")
# Other variables may name a program to run or a file to write, as PATH, PAGER and GIT_TRACE do.
_PLAIN_VARIABLES = ("LANG", "LC_ALL", "TZ", "NO_COLOR", "TERM", "COLUMNS", "IFS")


def only_reads(commands: Iterable[Command]) -> bool:
    """Whether the commands of a line, as `shell.commands` lists them, all leave the disk as it is."""
    return all(map(_only_reads, commands))


def only_tests(commands: Iterable[Command]) -> bool:
    """Whether a line only runs tests or type checks, which write caches and reports but no source code."""
    doing = [command for command in commands if not (command.is_wrapper or _only_reads(command))]
    return bool(doing) and all(map(_is_test, doing))


def _is_test(command: Command) -> bool:
    if any(
        re.search(r"^-u$|^-.*(?:update|fix|write|snapshot)|:(?:update|fix)", word) for word in command.args
    ):
        return False
    if any(redirect.writes and is_typed(redirect.target) for redirect in command.redirects):
        return False
    if command.program in (*TEST_RUNNERS, *TYPE_CHECKERS) or "--noEmit" in command.args:
        return True
    call = Invocation.of(command)
    has_tasks = "task-runner" in call.record.roles or command.program in BUILD_TOOLS
    task = next((word for word in call.operands() if word != "run"), "")
    return has_tasks and task.partition(":")[0] in ("test", "typecheck", "type-check")


def _only_reads(command: Command) -> bool:
    if any(redirect.writes and redirect.target not in STREAMS for redirect in command.redirects):
        return False
    if not command.argv:
        return True
    if not command.name.known or command.name.rpartition("/")[0] not in _SYSTEM_FOLDERS:
        return False
    if command.remote or any(name not in _PLAIN_VARIABLES for name in command.env):
        return False
    call = Invocation.of(command)
    if command.is_wrapper:
        is_spelled_out = command.stdin is None and all(word.known for word in command.args)
        return "transparent" in call.record.roles and (is_spelled_out or command.program == "xargs")
    return any(_fits(call, way) for way in call.record.reads)


def _fits(call: Invocation, way: Reads) -> bool:
    unless = [*way.unless.split(), *call.record.writes_to]
    if way == Reads() and not unless:
        return True
    # What is only known at run time may be any option, and a glob any number of words.
    if not all(word.known for word in call.args) or any(_may_be(word, unless) for word in call.args):
        return False
    if way.only is not None and not call.flags.issubset(way.only.split()):
        return False
    operands, verbs = call.operands(), way.subcommand.split()
    rest = operands[len(verbs) :]
    if len(operands) < len(verbs) or any(
        a not in b.split("|") for a, b in zip(operands, verbs, strict=False)
    ):
        return False
    if sum(2 if word.pattern else 1 for word in rest) > way.operands:
        return False
    scripts = (call.values("-e") or rest[:1]) if way.script else ()
    return all(re.fullmatch(way.script, script) for script in scripts)


def _may_be(word: str, options: list[str]) -> bool:
    """Whether `word` may give one of the options: cut short, or among other letters."""
    name = word.partition("=")[0]
    if name.startswith("--"):
        return name != "--" and any(option.startswith(name) for option in options)
    return name.startswith("-") and any(name == o or (len(o) == 2 and o[1] in name) for o in options)
