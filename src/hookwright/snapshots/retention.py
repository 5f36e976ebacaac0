"""Keeps the stores within `keep_days` and `max_size`."""

import contextlib
import os
import sqlite3
import time

from hookwright.git.runner import GitError
from hookwright.snapshots import objects
from hookwright.snapshots.contents import IN_FILE, IN_GIT, IN_ROW, NOWHERE, Contents
from hookwright.snapshots.ledger import Ledger
from hookwright.snapshots.model import Limits
from hookwright.snapshots.scope import saved_scope
from hookwright.snapshots.store import Store, StoreError, all_stores
from hookwright.system import database
from hookwright.system.locks import locked
from hookwright.system.walk import names_in_folder

_DAY = 24 * 3600
# Trimming leaves this share of `max_size`, and is due again when a twentieth has been added.
_TARGET = 0.75
_GROWTH = 0.05

_IN_MANIFEST = "SELECT content FROM files UNION ALL SELECT unsaved FROM files"
_IN_STEPS = (
    "SELECT old_content FROM changes WHERE old_mode UNION ALL SELECT new_content FROM changes WHERE new_mode"
)
# What an undo has replaced may be the only copy of what the user saved during a command.
_IS_PRECIOUS = "(lost != '' OR actor = 'undo')"
_IN_LOSSES = f"SELECT old_content FROM changes JOIN steps ON step = number WHERE old_mode AND {_IS_PRECIOUS}"
# Large versions of files that have changed again since, oldest first.
_SUPERSEDED = f"""
SELECT new_content FROM changes JOIN contents ON id = new_content
WHERE place = {IN_FILE} AND new_content NOT IN ({_IN_MANIFEST} UNION ALL {_IN_LOSSES})
GROUP BY new_content ORDER BY max(step)
"""


def is_due(store: Store, limits: Limits) -> bool:
    """Whether to call `trim`: once a day, and whenever the store has grown by much."""
    grown = store.get("size") - store.get("size when trimmed")
    return bool(time.time() - store.get("trimmed") > _DAY or grown > limits.max_size * _GROWTH)


def trim(store: Store, limits: Limits) -> None:
    """Drop what is too old, then what is least worth keeping, in all projects. The caller holds the lock."""
    _expire(store, limits.keep_days)
    others = sorted((other for other in all_stores() if other.folder != store.folder), key=_last_used)
    for other in others:
        _expire_other(other, limits)
    idle = [other for other in others if time.time() - _last_used(other) > _DAY]
    stages = (
        (_drop_large_versions, [*others, store]),
        (_drop_large_files, idle),
        (_drop_pruned_lfs_objects, [*others, store]),
        (_drop_ordinary_steps, [*others, store]),
        (_drop_all_steps, [*others, store]),
    )
    for drop, stores in stages:
        for each in stores:
            excess = sum(map(size_of, (*others, store))) - int(limits.max_size * _TARGET)
            if excess > 0 and each is store:
                drop(store, excess)
            elif excess > 0 and each.exists:
                with contextlib.suppress(TimeoutError, StoreError), each.locked(patience=0):
                    drop(each, excess)
    with store.transaction():
        store.set("trimmed", time.time())
        store.set("size of other stores", sum(map(size_of, others)))
        store.set("size when trimmed", store.get("size"))


def size_of(store: Store) -> int:
    """The bytes that a store takes. Objects that are shared with the repository take none."""
    size = 0
    for folder, _, names in os.walk(store.folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                status = os.lstat(os.path.join(folder, name))
                size += status.st_size if status.st_nlink == 1 else 0
    return size


def forget(store: Store, patience: float) -> None:
    """Delete a store, also a damaged one. Raises `TimeoutError` while it is in use."""
    import shutil

    with locked(store.folder, patience):
        database.close(store.file)
        for folder in [each.folder for each in all_stores() if each.folder.startswith(store.folder)]:
            shutil.rmtree(folder, onerror=lambda function, path, error: _remove(path))


def _remove(path: str) -> None:
    """Git's object files are read-only, which on Windows keeps them from being deleted."""
    if os.name == "nt":
        os.chmod(path, 0o700)
    os.unlink(path)


def _last_used(store: Store) -> float:
    times = [0.0]
    for path in (store.folder, store.file, f"{store.file}-wal"):
        with contextlib.suppress(FileNotFoundError):
            times.append(os.path.getmtime(path))
    return max(times)


def _expire_other(store: Store, limits: Limits) -> None:
    """Delete the store of a project that has not been worked on for its own `keep_days`."""
    idle = (time.time() - _last_used(store)) / _DAY
    if idle <= limits.keep_days:
        return
    days = limits.keep_days
    with (
        contextlib.suppress(sqlite3.Error, TypeError),
        contextlib.closing(database.read_only(store.file)) as reader,
    ):
        (days,) = reader.execute("SELECT value FROM settings WHERE name = 'keep days'").fetchone()
    if idle > days:
        with contextlib.suppress(OSError):
            forget(store, patience=0)


def _expire(store: Store, days: float) -> None:
    oldest = time.time() - days * _DAY
    with store.transaction():
        Ledger(store).forget_old_calls()
        store.run("DELETE FROM marks WHERE time < ?", oldest)
        _delete_steps(store, "time < ?", oldest)
        if not Ledger(store).open_calls():
            _forget_places(store)
    _collect(store)
    for key in objects.repositories(store):
        _drop_orphans(store, key, oldest)


def _forget_places(store: Store) -> None:
    """Forget the files that calls named outside the project. Their steps keep what they need."""
    scope = saved_scope(store)
    tops = [os.fsencode(top) for top in scope.tops]
    outside = " AND ".join(["1", *["substr({0}, 1, length(?)) != ?"] * len(tops)])
    values = [top for top in tops for _ in range(2)]
    store.run(f"DELETE FROM files WHERE {outside.format('CAST(folder || name AS BLOB)')}", *values)
    store.run(f"DELETE FROM folders WHERE {outside.format('key')}", *values)


def _drop_orphans(store: Store, key: str, oldest: float) -> None:
    """Let go of the objects that git dropped long ago. Contents that only they hold are copied first."""
    # Losing its other name changed a file's ctime.
    old = [path for path, status in objects.orphans(store, key) if status.st_ctime < oldest]
    if not old:
        return
    ids = [id_ for (id_,) in store.run("SELECT id FROM contents WHERE place = ?", IN_GIT)]
    live = [f"{store.path(each)}/objects" for each in objects.repositories(store)]
    try:
        present = objects.present(objects.reader(store, live), ids)
        only_here = objects.read(store, [id_ for id_ in ids if id_ not in present])
    except GitError:
        return
    with store.transaction():
        for id_, data in only_here.items():
            store.run("UPDATE contents SET place = ? WHERE id = ?", NOWHERE, id_)
            Contents(store).add(data)
    for path in old:
        _remove(path)


def _drop_large_versions(store: Store, excess: int) -> None:
    """A large file that changes all the time gives up its own past before any step is dropped."""
    with store.transaction():
        for (id_,) in store.run(_SUPERSEDED).fetchall():
            if excess > 0:
                store.run("UPDATE contents SET place = ? WHERE id = ?", NOWHERE, id_)
                with contextlib.suppress(FileNotFoundError):
                    excess -= os.path.getsize(Contents(store).file_of(id_))
    _collect(store)


def _drop_large_files(store: Store, excess: int) -> None:
    """An idle project gives up its copies of large files that it still has. Its next scan makes new ones."""
    with store.transaction():
        store.run(
            f"UPDATE contents SET place = {NOWHERE} WHERE place = {IN_FILE} AND id NOT IN ({_IN_STEPS})"
        )
        store.run("UPDATE folders SET signature = 0")
        store.set("watcher", None)
    _collect(store)


def _drop_pruned_lfs_objects(store: Store, excess: int) -> None:
    """`git lfs prune` frees no space while the mirror holds its files."""
    located = Store(os.fsdecode(store.get("root") or b""), store.folder)  # `all_stores` gives no root
    with located.reading():
        pruned = sorted(objects.pruned_from_lfs(located), key=lambda each: each[1].st_ctime)
    for path, status in pruned:
        if excess > 0:
            _remove(path)
            excess -= status.st_size


def _drop_ordinary_steps(store: Store, excess: int) -> None:
    _drop_oldest(store, excess, f"NOT {_IS_PRECIOUS} AND NOT to_review")


def _drop_all_steps(store: Store, excess: int) -> None:
    _drop_oldest(store, excess, "NOT to_review")


def _drop_oldest(store: Store, excess: int, condition: str) -> None:
    """Drop steps a quarter at a time. The newest stays, so that the last call can always be undone."""
    condition += " AND number < (SELECT max(number) FROM steps)"
    wanted = size_of(store) - excess
    if _size_without_steps(store) > wanted + excess * 0.9:
        return  # It is the project itself that is large, and dropping its steps would free nothing.
    while size_of(store) > wanted and (count := store.value(f"SELECT count(*) FROM steps WHERE {condition}")):
        oldest = f"number IN (SELECT number FROM steps WHERE {condition} ORDER BY number LIMIT ?)"
        with store.transaction():
            _delete_steps(store, oldest, -(-count // 4))
        _collect(store)


def _size_without_steps(store: Store) -> int:
    past = f"id NOT IN ({_IN_MANIFEST})"
    rows = store.value(f"SELECT total(length(data)) FROM blobs WHERE {past}")
    large = store.run(f"SELECT id FROM contents WHERE place = {IN_FILE} AND {past}").fetchall()
    files = (Contents(store).file_of(id_) for (id_,) in large)
    return int(size_of(store) - rows - sum(os.path.getsize(file) for file in files if os.path.exists(file)))


def _delete_steps(store: Store, condition: str, *values: object) -> None:
    store.run(f"DELETE FROM changes WHERE step IN (SELECT number FROM steps WHERE {condition})", *values)
    store.run(f"DELETE FROM steps WHERE {condition}", *values)


def _collect(store: Store) -> None:
    """Delete the contents that nothing refers to. Files go only once the rows are gone for good."""
    with store.transaction():
        store.run(f"DELETE FROM contents WHERE id NOT IN ({_IN_MANIFEST} UNION ALL {_IN_STEPS})")
        store.run("DELETE FROM blobs WHERE id NOT IN (SELECT id FROM contents WHERE place = ?)", IN_ROW)
    wanted = {id_.hex() for (id_,) in store.run("SELECT id FROM contents WHERE place = ?", IN_FILE)}
    folder = os.path.dirname(Contents(store).draft("-"))
    for name in set(names_in_folder(folder)) - wanted:
        os.unlink(os.path.join(folder, name))
    large = sum(os.path.getsize(os.path.join(folder, name)) for name in names_in_folder(folder))
    store.set("size", large + int(store.value("SELECT total(length(data)) FROM blobs")))
    store.shrink()
