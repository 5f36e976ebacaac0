"""Judges a recorded call on its recorded branch, and sets apart the verdicts that only hold today."""

import os
import re
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from itertools import islice

from hookwright.git.checkouts import assuming_branch, find_root, head_of
from hookwright.protocol.events import Json
from hookwright.sdk.verdicts import Result
from hookwright.shell import ShellError, parse, tree
from hookwright.workbench.replay.calls import RecordedCall
from hookwright.workbench.replay.hooks import HookSet

STATE_RULES = (
    "delete-unsaved overwrite-unsaved git-discard git-drop-commits git-drop-stash git-delete-branch".split()
)
"""The guard's rules that go by which files and commits are unsaved. No transcript records that."""

_MAX_PARTS = 100
# The text between operators, less the keywords before it. Quotes hide no operator, as `sh -c` runs them.
_PIECE = re.compile(r"""(?:(?:if|then|else|do|\{)\s+)*([^\s;&|()"'](?:[^;&|()\n"']|["'][^;&|\n"']*["'])*)""")


class Judge:
    """Puts one recorded call to hookwright's own hooks."""

    def __init__(self, call: RecordedCall) -> None:
        self.call = call
        self._root = find_root(call.payload["cwd"])

    def ask(self, hooks: HookSet) -> list[Result]:
        """What hookwright's own hooks say."""
        return self._on(self.call.branch, hooks, self.call.payload)

    def doubtful(self, hooks: HookSet, results: list[Result]) -> set[tuple[str, str | None]]:
        """The hook and rule of each verdict that rests on something that the transcript does not tell."""
        said = _speakers(results)
        found = {speaker for speaker in said if speaker[1] in STATE_RULES and self.is_out_of_date}
        if said and not self.call.branch:
            found |= said - _speakers(self._on("HEAD", hooks, self.call.payload))
        return found

    @property
    def is_out_of_date(self) -> bool:
        """Whether the call was made in a folder that is gone, on another branch, or over a day ago."""
        call = self.call
        yesterday = f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%dT%H:%M:%S}"
        has_switched = call.branch and self._root and head_of(self._root) != f"ref: refs/heads/{call.branch}"
        return bool(has_switched) or "" < call.time < yesterday or not os.path.isdir(call.payload["cwd"])

    def stopped_part(self, hooks: HookSet, hook: str, rule: str) -> str:
        """The first command of a shell line with which a hook speaks up, and the rest of the line."""
        payload: Json = self.call.payload
        line = payload["tool_input"].get("command")
        if payload["tool_name"] != "Bash" or not isinstance(line, str):
            return ""
        commands = _commands(line)

        def is_stopped(text: str) -> bool:
            shortened = {**payload, "tool_input": {**payload["tool_input"], "command": text}}
            results = self._on(self.call.branch, hooks, shortened)
            return any(name == hook and (not rule or said == rule) for name, said in _speakers(results))

        for command in commands:
            # A here-document's text comes after the command that it belongs to.
            if is_stopped(line[: max(node.end for node in tree.walk(command))]):
                # Inside a loop, a group or `sh -c`, the part is a piece that is stopped by itself too.
                pieces = islice(_PIECE.finditer(line, command.start, command.end), _MAX_PARTS)
                stopped = (piece for piece in pieces if _commands(piece[1]) and is_stopped(piece[1]))
                start = next((piece.start(1) for piece in stopped), command.start)
                return line[start:] if start > commands[0].start else ""
        return ""

    def _on(self, branch: str, hooks: HookSet, payload: Json) -> list[Result]:
        with assuming_branch(self._root, branch) if self._root and branch else nullcontext():
            return hooks.judge(payload)


def _speakers(results: list[Result]) -> set[tuple[str, str | None]]:
    return {(result.hook, verdict.rule) for result in results for verdict in result.verdicts}


def _commands(line: str) -> list[tree.Node]:
    """A line's first commands, or none if it does not parse."""
    try:
        return list(islice(_in_sequence(parse(line).body), _MAX_PARTS))
    except ShellError:
        return []


def _in_sequence(node: tree.Node) -> Iterator[tree.Node]:
    if isinstance(node, tree.Block | tree.AndOr):
        for command in node.commands:
            yield from _in_sequence(command)
    else:
        yield node
