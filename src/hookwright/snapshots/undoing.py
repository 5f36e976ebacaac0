"""Takes steps back, as a step of its own.

The present state is committed to the store before the first write. So a kill at any point loses
nothing: the next checkpoint files what was written as the undo's step, and running it again finishes it.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hookwright.snapshots import databases, objects, stamps
from hookwright.snapshots.checkpoint import FOREVER, taking
from hookwright.snapshots.contents import IN_FILE, UnreadableError
from hookwright.snapshots.ledger import PROMPT, Ledger
from hookwright.snapshots.manifest import Manifest
from hookwright.snapshots.model import Call, Difference, Step, same
from hookwright.snapshots.plan import Left, Plan, plan
from hookwright.snapshots.reading import Reader
from hookwright.snapshots.restore import Restorer
from hookwright.snapshots.scope import Scope
from hookwright.snapshots.store import Store
from hookwright.system.paths import is_within

AGENTS = "actor = 'agent' AND NOT undone_by"


class Outcome(NamedTuple):
    plan: Plan
    """What was done, or with `dry_run` would be."""
    step: int = 0
    """The number of the undo's own step, if it changed anything."""


def steps_of_turn(store: Store) -> list[Step]:
    """The agent's steps since the last prompt, in the session that the prompt went to."""
    ledger = Ledger(store)
    session = store.value("SELECT session FROM marks WHERE name = ? ORDER BY time DESC LIMIT 1", PROMPT)
    if session is None:
        session = store.value(f"SELECT session FROM steps WHERE {AGENTS} ORDER BY number DESC LIMIT 1")
    return ledger.steps(f"{AGENTS} AND session = ? AND number > ?", session, ledger.mark(session, PROMPT))


def undo(
    store: Store,
    scope: Scope,
    steps: Sequence[Step],
    keys: Sequence[str] = (),
    *,
    force: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[int], None] | None = None,
) -> Outcome:
    """Take back the steps, given newest first. The caller holds the lock and has taken a checkpoint."""
    ledger = Ledger(store)
    changed = {each.key for step in steps for each in ledger.differences(step.number, keys)}
    repositories = [key for key in objects.repositories(store) if any(is_within(k, key) for k in changed)]
    in_use = [key for key in changed if databases.is_in_use(store.path(key))]
    if in_use:  # Such a database can be recognised only by a stamp, which a fresh write does not have yet.
        time.sleep(stamps.TICK_SECONDS)
    with taking(store, scope, FOREVER) as checkpoint:
        if in_use:
            checkpoint.look_at_project(scan=True)
            checkpoint.file()
        places = checkpoint.admit(
            _outermost(filter(scope.is_place, [*changed, *repositories])), checked=False
        )
        planned = plan(store, scope, steps, keys, force=force)
        if dry_run:
            return Outcome(planned)
        planned = _with_copies(store, scope, planned)
        numbers = ", ".join(str(step.number) for step in steps[:20]) + ", ..." * (len(steps) > 20)
        files = tuple(action.key for action in planned.actions)
        if files:  # Git deletes a branch's reflog along with it.
            files += tuple(f"{key}/logs" for key in repositories)
        call = Call(
            "", os.urandom(8).hex(), "undo", f"step {numbers}", "", files, places, "undo", started=time.time()
        )
        if files:
            ledger.put_call(call)
    store.run("PRAGMA wal_checkpoint(FULL)").fetchall()  # The copies must outlast a power cut.
    refused = Restorer(store, scope, on_progress).restore(planned.actions)
    with taking(store, scope, FOREVER) as checkpoint:
        if files:
            checkpoint.look_at_project(scan=True)
            checkpoint.file()
        own = next((step.number for step in ledger.steps_of(call)), 0)
        _restore_owners(store, planned.actions)
        if all(left.harmless for left in refused) and not any(left.forceable for left in planned.left):
            for step in steps:
                if not keys or len(ledger.differences(step.number, keys)) == len(
                    ledger.differences(step.number)
                ):
                    _mark_undone(store, step, own)
    stayed = {left.key for left in refused}
    done = [action for action in planned.actions if action.key not in stayed]
    return Outcome(Plan(done, planned.merged, sorted([*planned.left, *refused])), own)


def _with_copies(store: Store, scope: Scope, planned: Plan) -> Plan:
    """Save what is about to be replaced and has no copy yet, whatever the limits say."""
    reader, actions, left = Reader(store, scope.limits), [], list(planned.left)
    for action in planned.actions:
        key, present, _ = action
        if present and not present.is_folder and not reader.contents.place(present.content):
            path = store.path(key)
            try:
                content, size = reader.keep(path, os.lstat(path), has_logs=bool(databases.logs_of(path)))
            except (OSError, UnreadableError):
                left.append(Left(key, "no copy of its present content could be made"))
                continue
            present = present._replace(content=content, size=size)
            Manifest(store).put(key, present)
        if present and reader.contents.place(present.content) == IN_FILE:
            with contextlib.suppress(OSError), open(reader.contents.file_of(present.content), "r+b") as file:
                os.fsync(file.fileno())
        actions.append(action._replace(before=present))
    return Plan(actions, planned.merged, left)


def _restore_owners(store: Store, actions: Sequence[Difference]) -> None:
    """A file that is as it was is also whose it was."""
    manifest = Manifest(store)
    for key, _, wanted in actions:
        if wanted and (entry := manifest.get(key)) and same(entry, wanted):
            manifest.put(key, entry._replace(owner=wanted.owner, unsaved=wanted.unsaved))


def _mark_undone(store: Store, step: Step, by: int) -> None:
    """Where there was nothing left to do, the step counts as undone by itself."""
    store.run("UPDATE steps SET undone_by = 0 WHERE undone_by = ?", step.number)
    store.run("UPDATE steps SET undone_by = ? WHERE number = ?", by or step.number, step.number)


def _outermost(keys: Iterable[str]) -> list[str]:
    found: list[str] = []
    for key in sorted(keys, key=lambda key: key.split("/")):
        if not found or not key.startswith(f"{found[-1]}/"):
            found.append(key)
    return found
