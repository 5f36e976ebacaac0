"""Writes that do not happen, because the line first tests that their file is missing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from hookwright.guard.effects import Change, Copy, Overwrite, Step
from hookwright.shell import Command, parse, tree, walk


def without_skipped(steps: Sequence[Step], tests: Sequence[Command], line: str) -> list[Step]:
    """Drop the `cp` of `[ -f .env ] || cp .env.example .env` where the file is there."""
    kept = list(steps)
    for test in tests:
        words = [word for word in test.args if word not in ("]", "]]")]
        negated = words[:1] == ["!"]
        if test.wrappers or len(words) != 2 + negated or words[-2] not in ("-e", "-f", "-s"):
            continue
        path = test.path(words[-1])
        writes = [step for step in kept if _target(step) == path]
        if writes and os.path.isfile(path) and os.path.getsize(path):
            branches = list(_not_taken(parse(line), test.node.start, holds=not negated))
            skipped = [step for step in writes if any(_is_in(step, branch) for branch in branches)]
            kept = [step for step in kept if not any(step is other for other in skipped)]
    return kept


def _target(step: Step) -> str | None:
    effect = step.effect
    if isinstance(effect, Overwrite | Change):
        return effect.path
    return effect.target if isinstance(effect, Copy) else None


def _is_in(step: Step, branch: tree.Node) -> bool:
    command = step.command
    outermost = command.wrappers[0] if command and command.wrappers else command
    return outermost is not None and branch.start <= outermost.node.start < branch.end


def _not_taken(script: tree.Node, start: int, holds: bool) -> Iterator[tree.Node]:
    """The branches that are left out when the lone test at `start` comes out as `holds`."""

    def is_test(node: tree.Node) -> bool:
        inner = [n for n in walk(node) if isinstance(n, tree.Simple | tree.Conditional)]
        return node.start == start and len(inner) == 1

    for node in walk(script):
        if isinstance(node, tree.AndOr) and is_test(node.commands[0]):
            if node.operators[0] == ("||" if holds else "&&"):
                yield node.commands[1]
            elif holds and list(node.operators) == ["&&", "||"]:
                yield node.commands[2]
        elif isinstance(node, tree.If) and is_test(node.branches[0].condition):
            yield from filter(None, [node.otherwise if holds else node.branches[0].body])
