"""Runs protect's policies over the steps of one call."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from hookwright.guard.context import CallContext
from hookwright.guard.effects import (
    Harm,
    Record,
    Step,
)
from hookwright.guard.files.targets import Interest
from hookwright.guard.files.touches import touches
from hookwright.guard.policies.changes import Changes
from hookwright.guard.policies.disclosure import Disclosure
from hookwright.guard.policies.protected_files import ProtectedFiles
from hookwright.system.walk import LOOK


def harms(
    steps: Sequence[Step], context: CallContext, files: ProtectedFiles, is_masked: Callable[[], bool]
) -> Iterator[Harm]:
    """What is wrong with the steps. Raises `GitError`."""
    changes, disclosure = Changes(context, files), Disclosure(context, files, is_masked)
    for touch in touches(steps, context, Interest(lambda path: files.kind(path) is not None, limit=LOOK)):
        if touch.kind in ("copy", "move"):
            yield from disclosure.follow_copy(touch)
        changes.note(touch)
    yield from changes.harms()
    yield from disclosure.harms(steps)
    if any(isinstance(step.effect, Record) and step.effect.action in ("commit", "push") for step in steps):
        from hookwright.guard.policies.recording import Recording

        yield from Recording(context, files.scope, files.is_secret).harms(steps)
