"""Plans the changes that undo steps in the project as it is now. Nothing here writes to it."""

import contextlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from hookwright.catalog import regenerable
from hookwright.git.runner import GitError
from hookwright.snapshots import git_state, objects, reflogs
from hookwright.snapshots.contents import Contents
from hookwright.snapshots.ledger import Ledger
from hookwright.snapshots.manifest import Manifest
from hookwright.snapshots.model import (
    GAPS,
    REFLOGS,
    REMOTES,
    STASH,
    Difference,
    Entry,
    Step,
    parent_of,
    same,
    same_content,
    shown,
    split,
)
from hookwright.snapshots.scope import Scope
from hookwright.snapshots.store import Store
from hookwright.system.paths import is_within

_LARGEST_MERGE = 20_000_000
_BEST_COMPRESSION = 2000


class Left(NamedTuple):
    """A path that stays as it is."""

    key: str
    why: str
    forceable: bool = False
    harmless: bool = False
    """Whether it is only a log or the like, or a folder that others have put files in."""


class Plan(NamedTuple):
    actions: list[Difference]
    """Each path from its present state to the one that it is to get."""
    merged: set[str]
    left: list[Left]


def plan(store: Store, scope: Scope, steps: Sequence[Step], keys: Sequence[str], *, force: bool) -> Plan:
    """Take back the steps, given newest first, at or below `keys`. Call it within a transaction."""
    planner = _Planner(store, scope, force)
    for step in steps:
        planner.take_back_step(Ledger(store).differences(step.number, keys))
    return planner.finish()


class _Planner:
    def __init__(self, store: Store, scope: Scope, force: bool) -> None:
        self._store = store
        self._scope = scope
        self._force = force
        self._manifest = Manifest(store)
        self._contents = Contents(store)
        self._actions: dict[str, Difference] = {}
        self._merged: set[str] = set()
        self._left: dict[str, Left] = {}
        self._switched: dict[str, list[str]] = {}
        """For each HEAD, the files that changed with it and held no unsaved work."""

    def take_back_step(self, differences: Sequence[Difference]) -> None:
        for key, before, after in differences:
            if before and after and key.endswith("/.git/HEAD"):
                checkout = parent_of(parent_of(key))
                self._switched.setdefault(key, []).extend(
                    each.key
                    for each in differences
                    if is_within(each.key, checkout) and not each.is_in_git
                    if not (each.before and each.before.unsaved)
                )
        for difference in differences:
            self._take_back(difference)

    def _take_back(self, difference: Difference) -> None:
        key, before, after = difference
        if key in self._left:
            return
        if key not in self._actions:
            present = self._manifest.get(key)
            self._actions[key] = Difference(key, present, present)
        now = self._actions[key].after
        if same(now, before):
            return
        if before and before.mode == REFLOGS:
            self._set(key, self._merge_reflogs(before, now))
        elif _is_by_product(difference, now) and not self._force:
            self._left[key] = Left(key, "a program writes it as it runs", harmless=True)
        elif same(now, after) or self._force or (before and before.mode == REMOTES):
            self._set(key, before)
        elif merged := self._merge(before, after, now):
            self._set(key, merged)
            self._merged.add(key)
        else:
            verb = "has moved" if difference.is_in_git else "was deleted" if now is None else "was edited"
            self._left[key] = Left(key, f"it {verb} since", forceable=True)

    def finish(self) -> Plan:
        self._leave_what_has_no_copy()
        for key in [key for key, action in self._actions.items() if self._is_git_folder(action)]:
            if self._actions[key].after is None:
                self._keep_repository_in_use(key)
        for key in [key for key in self._actions if key.endswith(("/HEAD", "/index"))]:
            if self._scope.is_git_folder(parent_of(key)):
                self._keep_checkout_whole(parent_of(key))
        actions = [
            action for _, action in sorted(self._actions.items()) if not same(action.before, action.after)
        ]
        return Plan(actions, self._merged, sorted(self._left.values()))

    def _leave_what_has_no_copy(self) -> None:
        """If a file cannot come back, what was made of it stays too: by `mv`, `gzip` or `split`, say."""
        gone = []
        for key, present, wanted in list(self._actions.values()):
            if wanted and not same(present, wanted) and not self._is_kept(wanted):
                why = GAPS.get(wanted.gap, "its copy gave way to newer ones")
                self._leave(key, f"there is no copy, because {why}")
                if present is None:
                    gone.append((wanted.size, key))
        if not gone:
            return
        size, name = min(gone)
        restored = {action.after.content for action in self._actions.values() if action.after} - {b""}
        for action in list(self._actions.values()):
            made = action.before if action.after is None and not action.is_in_git else None
            if made is None or not made.is_file or made.content in restored:
                continue
            if made.size * _BEST_COMPRESSION >= size:
                self._leave(action.key, f"it may be all that is left of {shown(name)}")

    def _leave(self, key: str, why: str) -> None:
        self._set(key, self._actions[key].before)
        self._left[key] = Left(key, why)

    def _is_kept(self, entry: Entry) -> bool:
        return (
            entry.gap not in ("skip", "pending")
            if entry.is_folder
            else bool(self._contents.place(entry.content))
        )

    def _set(self, key: str, entry: Entry | None) -> None:
        self._actions[key] = self._actions[key]._replace(after=entry)

    def _merge(self, before: Entry | None, after: Entry | None, now: Entry | None) -> Entry | None:
        """The present state without the step's part in it, if the two do not clash."""
        if (before or after or Entry(0)).mode == STASH:
            return self._merge_stashes(before, after, now)
        if before is None or after is None or now is None:
            return now if now and now.is_folder and before and before.is_folder else None
        mode = before.mode if now.mode == after.mode else now.mode
        if same_content(before, after):
            return now._replace(mode=mode) if now.content or now.is_folder else None
        if not (before.is_file and after.is_file and now.is_file):
            return None
        if same_content(now, after) or same_content(now, before):
            return before._replace(mode=mode)
        text = self._merge_text(now, after, before)
        return None if text is None else Entry(mode, self._contents.add(text), len(text), unsaved=now.unsaved)

    def _merge_text(self, *versions: Entry) -> bytes | None:
        if any(version.size > _LARGEST_MERGE for version in versions):
            return None
        drafts = [self._contents.draft(name) for name in ("now", "after", "before")]
        try:
            for version, draft in zip(versions, drafts, strict=True):
                if (data := self._contents.read(version.content)) is None:
                    return None
                with open(draft, "wb") as file:
                    file.write(data)
            return objects.reader(self._store, []).call("merge-file", "--stdout", *drafts)
        except GitError:  # a conflict, or a binary file
            return None
        finally:
            for draft in drafts:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(draft)

    def _merge_stashes(self, *versions: Entry | None) -> Entry:
        before, after, now = (
            (self._contents.read(v.content) or b"").splitlines() if v else [] for v in versions
        )
        kept = [line for line in now if line in before or line not in after]
        newer = [line for line in kept if line not in before]
        data = b"\n".join([*newer, *(line for line in before if line in kept or line not in after)])
        return Entry(STASH, self._contents.add(data), len(data))

    def _merge_reflogs(self, before: Entry, now: Entry | None) -> Entry:
        if now is None:
            return before
        data = reflogs.merged(*(self._contents.read(each.content) or b"" for each in (before, now)))
        return Entry(REFLOGS, self._contents.add(data), len(data))

    def _is_git_folder(self, action: Difference) -> bool:
        return bool(action.before and action.before.is_folder) and self._scope.is_git_folder(action.key)

    def _keep_repository_in_use(self, folder: str) -> None:
        """A repository that a step made goes as a whole, and only if nothing has happened in it since."""
        entries = self._manifest.below(folder).items()
        inside = (key for key, entry in entries if not _appears_without_a_step(key, entry))
        is_unused = all(key in self._actions and self._actions[key].after is None for key in inside)
        if is_unused and self._store.get("history not kept") != os.fsencode(folder):
            return
        for key in [key for key in self._actions if is_within(key, folder)]:
            self._set(key, self._actions[key].before)
            self._left.pop(key, None)
        self._left[folder] = Left(folder, "the repository has been used since")

    def _keep_checkout_whole(self, folder: str) -> None:
        """HEAD, the index, the branch and the files of a switch go back together or not at all."""
        branch = git_state.branch_of(self._store.path(folder))
        common = parent_of(parent_of(folder)) if parent_of(folder).endswith("/worktrees") else folder
        parts = [f"{folder}/HEAD", f"{folder}/index", f"{common}/{branch or 'HEAD'}"]
        if any(key in self._left for key in parts):
            for key in (*parts, *self._switched.get(parts[0], ())):
                if (action := self._actions.get(key)) and not same(action.before, action.after):
                    self._set(key, action.before)
                    self._left.setdefault(key, Left(key, "git's state has moved since", forceable=True))


def _appears_without_a_step(key: str, entry: Entry) -> bool:
    return entry.mode in (REMOTES, REFLOGS) or (entry.gap == "git" and key.endswith("/lfs"))


def _is_by_product(difference: Difference, now: Entry | None) -> bool:
    """Whether it is a tool's file that has changed again, or a log that grew and may still be open."""
    key, before, after = difference
    name = split(key)[1]
    if not (after and after.is_file) or regenerable.is_lock_file(name):
        return False
    has_grown = before is not None and before.size < after.size and name.endswith(".log")
    return has_grown or (regenerable.is_regenerable_name(name) and not same(now, after))
