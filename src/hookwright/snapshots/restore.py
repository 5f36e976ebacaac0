"""Carries out a plan. Each path changes in one step, and only while the store holds what it replaces."""

import contextlib
import os
import shutil
import stat
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from hookwright.git.runner import GitError
from hookwright.snapshots import databases, objects, reflogs, restore_git, stamps
from hookwright.snapshots.contents import IN_GIT, Contents, UnreadableError
from hookwright.snapshots.model import INDEX, REFLOGS, Difference, Entry, parent_of
from hookwright.snapshots.plan import Left
from hookwright.snapshots.reading import is_as_recorded
from hookwright.snapshots.scope import Scope
from hookwright.snapshots.store import Store
from hookwright.snapshots.survey import DRAFT
from hookwright.system.paths import is_within, posix
from hookwright.system.walk import is_folder

_BATCH_BYTES = 50_000_000
_BATCH_FILES = 2_000


class _RefusedError(Exception):
    """A path must stay as it is. The message says why."""


class Restorer:
    def __init__(self, store: Store, scope: Scope, on_progress: Callable[[int], None] | None = None) -> None:
        self._store = store
        self._scope = scope
        self._contents = Contents(store)
        self._on_progress = on_progress
        self._left: dict[str, Left] = {}

    def restore(self, actions: Sequence[Difference]) -> list[Left]:
        """Apply the actions, which are sorted by key, and return what had to stay."""
        dropped = [
            a.key for a in actions if a.after is None and a.is_folder and self._scope.is_git_folder(a.key)
        ]
        for folder in dropped:
            self._attempt(partial(self._hand_over, actions), Difference(folder, None, None))
        actions = [a for a in actions if not any(a.key.startswith(f"{folder}/") for folder in dropped)]
        git = [action for action in actions if (action.after or action.before or Entry(0)).is_git_state]
        files = [action for action in actions if not (action.after or action.before or Entry(0)).is_git_state]
        for action in reversed(files):
            if _makes_way(action):
                self._attempt(self._remove_repository if action.key in dropped else self._remove, action)
        for action in self._with_contents_at_hand([action for action in files if action.after]):
            self._attempt(self._write, action)
        for folder in objects.repositories(self._store):
            if any(action.after and is_within(action.key, folder) for action in actions):
                self._attempt(self._put_back_objects, Difference(f"{folder}/objects", None, None))
        # Deletions come first, since git cannot have the branches `a` and `a/b` at once. Reflogs come last.
        for action in sorted(git, key=lambda action: action.after.mode if action.after else 0):
            self._attempt(self._write_git_state, action)
        for action in reversed(files):
            if action.after and action.after.is_folder:
                self._attempt(self._set_mode, action)
        return sorted(self._left.values())

    def _attempt(self, work: Callable[[str, Difference], None], action: Difference) -> None:
        if action.key in self._left:
            return
        path = self._store.path(action.key)
        try:
            if posix(os.path.realpath(os.path.dirname(path))) != os.path.dirname(path):
                raise _RefusedError("a folder above it is now a link")
            with _writable(os.path.dirname(path)):
                work(path, action)
        except (_RefusedError, GitError, OSError) as error:
            self._left[action.key] = Left(action.key, getattr(error, "strerror", None) or str(error))
        except UnreadableError:
            self._left[action.key] = Left(action.key, "it cannot be read")
        if self._on_progress:
            self._on_progress(1)

    def _with_contents_at_hand(self, actions: Sequence[Difference]) -> Iterator[Difference]:
        """The actions, while the contents that are in git are fetched a batch at a time."""
        batch: list[Difference] = []
        size = 0
        for number, action in enumerate(actions, 1):
            batch.append(action)
            size += (
                action.after.size
                if action.after and self._contents.place(action.after.content) == IN_GIT
                else 0
            )
            if size > _BATCH_BYTES or len(batch) == _BATCH_FILES or number == len(actions):
                self._contents.fetch(each.after.content for each in batch if each.after)
                yield from batch
                batch, size = [], 0

    def _remove(self, path: str, action: Difference) -> None:
        assert action.before
        if action.before.is_folder:
            if names := os.listdir(path):
                why = f"it holds other files, such as {min(names)}"
                self._left[action.key] = Left(action.key, why, harmless=action.after is None)
            else:
                os.rmdir(path)
            return
        _check_unchanged(path, action.before)
        had_side_files = databases.is_in_use(path)
        os.unlink(path)
        for ending in databases.SIDE_FILES if had_side_files else ():  # The copy has what was in them.
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path + ending)

    def _hand_over(self, actions: Sequence[Difference], path: str, dropped: Difference) -> None:
        """A repository that is moved back takes along what has no copy, such as its annex."""
        returning = (a for a in actions if a.key.endswith("/objects") and not a.before and a.is_in_git)
        for folder in (parent_of(action.key) for action in returning):
            branches = (a.after for a in actions if a.key.startswith(f"{folder}/refs/heads/"))
            commits = [self._contents.read(branch.content) or b"" for branch in branches if branch]
            if restore_git.has_commits(path, commits):
                self._attempt(
                    lambda target, _: restore_git.move_unkept(path, target), Difference(folder, None, None)
                )
                if folder in self._left:
                    raise _RefusedError("it could not be moved back")
                return

    def _remove_repository(self, path: str, action: Difference) -> None:
        shutil.rmtree(path)

    def _write(self, path: str, action: Difference) -> None:
        wanted, present = action.after, None if _makes_way(action) else action.before
        assert wanted
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if wanted.is_folder:
            if not is_folder(path):
                os.mkdir(path)
            return
        draft = f"{os.path.dirname(path)}/{DRAFT}draft"
        try:
            self._write_draft(draft, wanted)
            _check_unchanged(path, present)
            if databases.is_in_use(path):
                databases.write_into(path, draft)
                os.chmod(path, stat.S_IMODE(wanted.mode))
            else:
                _check_no_stray_log(path, draft)
                os.replace(draft, path)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(draft)

    def _write_draft(self, draft: str, wanted: Entry) -> None:
        if (source := self._contents.open(wanted.content)) is None:
            raise _RefusedError("its copy is missing or damaged")
        with source:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(draft)
            if stat.S_ISLNK(wanted.mode):
                os.symlink(os.fsdecode(source.read()), draft)
                return
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                shutil.copyfileobj(source, file)
            os.chmod(draft, stat.S_IMODE(wanted.mode))

    def _set_mode(self, path: str, action: Difference) -> None:
        assert action.after
        if is_folder(path):
            os.chmod(path, stat.S_IMODE(action.after.mode))

    def _put_back_objects(self, path: str, action: Difference) -> None:
        if os.path.isdir(os.path.dirname(path)):
            objects.put_back(self._store, parent_of(action.key))

    def _write_git_state(self, path: str, action: Difference) -> None:
        mode = (action.after or action.before or Entry(0)).mode
        present, wanted = (
            self._contents.read(e.content) if e else b"" for e in (action.before, action.after)
        )
        if present is None or wanted is None:
            raise _RefusedError("its copy is missing or damaged")
        if mode == INDEX:
            restore_git.write_index(os.path.dirname(path), wanted or None)
            return
        if mode == REFLOGS:
            reflogs.put_back(os.path.dirname(path), wanted)
            return
        folder = max(
            (key for key in objects.repositories(self._store) if is_within(action.key, key)), key=len
        )
        restore_git.write_ref(self._store.path(folder), action.key[len(folder) + 1 :], mode, present, wanted)


def _makes_way(action: Difference) -> bool:
    """Whether what is there must be removed, because no rename can replace it."""
    _, present, wanted = action
    return present is not None and (wanted is None or present.is_folder != wanted.is_folder)


def _check_unchanged(path: str, expected: Entry | None) -> None:
    if not (is_as_recorded(path, expected) if expected else stamps.status_of(path) is None):
        raise _RefusedError("something else is writing to it; stop that, and undo again")


def _check_no_stray_log(path: str, draft: str) -> None:
    if os.path.lexists(f"{path}-wal") and databases.is_database(draft):
        raise _RefusedError(f"SQLite would apply {os.path.basename(path)}-wal to it; move that away first")


@contextlib.contextmanager
def _writable(folder: str) -> Iterator[None]:
    """Let the block change a folder that is read-only."""
    status = stamps.status_of(folder)
    if status is None or status.st_mode & stat.S_IWUSR:
        yield
        return
    os.chmod(folder, stat.S_IMODE(status.st_mode) | stat.S_IWUSR)
    try:
        yield
    finally:
        os.chmod(folder, stat.S_IMODE(status.st_mode))
