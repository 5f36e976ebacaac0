"""Compares the disk with the manifest, and brings the manifest up to date.

A scan and the watcher both end up in `look`, so they cannot disagree about what a change is. Work
that does not fit before the deadline goes into the manifest's backlog.
"""

import contextlib
import os
import stat
import time
from collections import deque
from collections.abc import Callable
from typing import Literal

from hookwright.git.runner import GitError
from hookwright.snapshots import databases, git_state, objects, reflogs, stamps
from hookwright.snapshots.manifest import Folder, Manifest
from hookwright.snapshots.model import REFLOGS, ROOT, Difference, Entry, Gap, parent_of, same
from hookwright.snapshots.reading import Reader, is_as_recorded
from hookwright.snapshots.scope import Scope
from hookwright.snapshots.store import Store
from hookwright.system.resident import before_slow_work
from hookwright.system.walk import is_folder

DRAFT = ".hookwright-undo-"
"""Starts the name of a file that an undo is about to move into place."""

Mode = Literal["compare", "baseline", "late"]
"""What a difference means: a change since the last checkpoint, a first sight, or a change of unknown age."""

_FEW = 20
_BATCH = 200
_JUNCTION = 0xA0000003


class Survey:
    """One pass, within one transaction."""

    def __init__(
        self, store: Store, scope: Scope, reader: Reader, deadline: float, watch: Callable[[str], None]
    ) -> None:
        self._store = store
        self._scope = scope
        self._reader = reader
        self._deadline = deadline
        self._watch = watch
        self._manifest = Manifest(store)
        self._started = stamps.now()
        self._known: deque[tuple[str, Mode]] = deque()
        self._new: deque[tuple[str, Mode]] = deque()
        self._unread: dict[str, tuple[os.stat_result, Entry | None, Mode]] = {}
        self._to_link: set[str] = set()
        self._work = 0
        self.differences: dict[str, Difference] = {}
        self.late: dict[str, Difference] = {}
        self.lists_every_folder = False
        """Whether to list even a folder whose own times say that it has no new name."""
        self.on_progress: Callable[[int], None] | None = None

    def look(self, key: str, mode: Mode = "compare") -> None:
        """Compare one path, and all that is below it. Call `finish` afterwards."""
        self._manifest.unsign(parent_of(key))
        with contextlib.suppress(PermissionError):
            path = self._store.path(key)
            if database := databases.database_of(path):
                self._compare(key, None, self._manifest.get(key), mode)
                key, path = key.rpartition("-")[0], database
            self._compare(key, stamps.status_of(path), self._manifest.get(key), mode)

    def finish(self) -> None:
        """Do the work that the looks have queued: first what was known, since that is what can be lost."""
        while self._has_time() and (self._known or self._new or self._unread):
            if self._known:
                key, mode = self._known.popleft()
                if (folder := self._manifest.folder(key)) and not folder.backlog:
                    self._revisit(key, mode, folder)
            elif self._unread:
                self._read_files()
            else:
                self._list(*self._new.popleft())
        self._read_files()
        while self._known:
            key, mode = self._known.pop()
            if (folder := self._manifest.folder(key)) and not folder.backlog:
                self._manifest.put_folder(key, folder._replace(backlog="stale"))
        while self._to_link:
            self._link(self._to_link.pop(), self._deadline)

    def work_off_backlog(self, *, patient: bool) -> None:
        """Use the remaining time for what earlier passes left. If `patient`, one copy may overrun it."""
        while self._has_time() and (folders := self._manifest.backlog(_BATCH)):
            self._new.extend((key, "late" if why == "stale" else "baseline") for key, why in folders.items())
            self.finish()
        self._new.clear()
        deadline = float("inf") if patient else self._deadline
        tried: dict[str, Entry] = {}
        while self._has_time() and (pending := self._manifest.with_gap("pending", _BATCH)) != tried:
            tried = pending
            for key, old in pending.items():
                if self._has_time():
                    self._read_pending(key, old, deadline)
        for (key,) in self._store.run("SELECT key FROM repositories WHERE NOT linked").fetchall():
            if self._has_time():
                self._link(os.fsdecode(key), deadline)
        self.finish()

    @property
    def looked_at(self) -> int:
        """How many paths this pass has dealt with."""
        return self._work

    def _read_pending(self, key: str, old: Entry, deadline: float) -> None:
        try:
            status = stamps.status_of(self._store.path(key))
        except OSError:
            self._manifest.put(key, old._replace(gap="unreadable"))
            return
        if status is None or status.st_mode != old.mode:
            self.look(key, "late")
            self._read_files()
        else:
            entry = self._reader.read(key, status, self._started, deadline, in_bulk=True)
            self._record(key, old, entry, "baseline" if self._stamp(key, status) == old.stamp else "late")

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def _count(self, work: int) -> None:
        self._work += work
        if self._work > _FEW:
            before_slow_work()
        if self.on_progress:
            self.on_progress(work)

    def _compare(self, key: str, status: os.stat_result | None, old: Entry | None, mode: Mode) -> None:
        if status is not None and not _is_supported(key, status):
            status = None
        if old and old.is_folder and not (status and stat.S_ISDIR(status.st_mode)):
            inside = self._manifest.below(key)
            self._count(len(inside))
            unlisted = self._manifest.unlisted(key)
            for below, entry in inside.items():
                self._note(below, entry._replace(gap="pending") if below in unlisted else entry, None, mode)
            old = old._replace(gap="pending") if key in unlisted else old
            self._manifest.drop_below(key)
        if status is None:
            if old:
                self._record(key, old, None, mode)
        elif stat.S_ISDIR(status.st_mode):
            self._compare_folder(key, status, old, mode)
        else:
            self._compare_file(key, status, old, mode)

    def _compare_file(self, key: str, status: os.stat_result, old: Entry | None, mode: Mode) -> None:
        gap = self._scope.gap_of_file(key, status.st_size)
        if old and old.stamp and old.stamp == self._stamp(key, status):
            if not self._is_outdated(old, gap):
                return
            mode = "baseline"  # The file is as it was, and the options are not.
        elif old and "skip" in (old.gap, gap):
            mode = "baseline"
        if gap:
            entry = Entry(status.st_mode, size=status.st_size, stamp=self._stamp(key, status), gap=gap)
            self._record(key, old, entry, mode)
        else:
            self._unread[key] = status, old, mode

    def _is_outdated(self, old: Entry, gap: Gap) -> bool:
        if gap or old.gap:
            return gap != old.gap and old.gap != "pending"
        return self._scope.limits.copies and not self._reader.contents.place(old.content)

    def _stamp(self, key: str, status: os.stat_result) -> int:
        logs = databases.logs_of(self._store.path(key)) if status.st_size >= databases.SMALLEST else []
        return stamps.stamp([status, *logs])

    def _compare_folder(self, key: str, status: os.stat_result, old: Entry | None, mode: Mode) -> None:
        gap = self._scope.gap_of_folder(key, old)
        self._record(key, old, Entry(status.st_mode, gap=gap), mode)
        if gap == "skip":
            self._manifest.drop_below(key)
        if gap:
            return
        if old and old.is_folder and old.gap:
            mode = "baseline"  # What is in it is not new, only newly seen.
        if self._scope.is_git_folder(key):
            self._list_git_folder(key, mode)
        elif old and old.is_folder and not old.gap:
            self._known.append((key, mode))
        else:
            self._manifest.put_folder(key, Folder(backlog="new"))
            if "/.git/" in key:  # A submodule's commits must be known before its files are read.
                self._list(key, mode)
            else:
                self._new.append((key, mode))

    def _revisit(self, key: str, mode: Mode, known: Folder) -> None:
        self._watch(key)
        if known.signature and not self.lists_every_folder:
            path = self._store.path(key)
            if stamps.signature_without_listing(path, known.names, self._scope.salt) == known.signature:
                self._pass_through(key, mode, known)
                return
        self._list(key, mode, known)

    def _pass_through(self, key: str, mode: Mode, known: Folder) -> None:
        """Nothing directly in the folder has changed, so only its subfolders are left to look at."""
        self._count(known.names.count(b"/") + 2)
        for name in map(os.fsdecode, known.names.split(b"/", known.subfolders)[: known.subfolders]):
            if (name == ".git" or "/.git/" in key) and self._scope.is_git_folder(f"{key}/{name}"):
                self._list_git_folder(f"{key}/{name}", mode)
            else:
                self._known.append((f"{key}/{name}", mode))

    def _list(self, key: str, mode: Mode, known: Folder | None = None) -> None:
        path = self._store.path(key)
        if known is None:
            self._watch(key)
        seen = stamps.now()
        try:
            own, found = os.lstat(path), stamps.list_folder(path)
        except OSError:  # It has just gone or been closed, which its parent's next listing shows.
            self._manifest.put_folder(key, Folder())
            return
        statuses = list(found.values())
        folder = Folder(
            signature=stamps.signature(own, statuses, self._scope.salt),
            names=os.fsencode("/".join(found)),
            subfolders=sum(stat.S_ISDIR(status.st_mode) for status in statuses),
        )
        if folder == known:
            self._pass_through(key, mode, folder)
            return
        self._count(len(found) + 1)
        for name in [name for name in found if name.endswith(databases.SIDE_FILES)]:
            if databases.database_of(f"{path}/{name}"):
                del found[name]
        self._compare_children(key, found, self._manifest.children(key), mode)
        self._manifest.put_folder(key, folder if stamps.is_settled([own, *statuses], seen) else Folder())

    def _compare_children(
        self, key: str, found: dict[str, os.stat_result], known: dict[str, Entry], mode: Mode
    ) -> None:
        for name in known.keys() - found.keys():
            self._compare(f"{key}/{name}", None, known[name], mode)
        for name, status in found.items():
            self._compare(f"{key}/{name}", status, known.get(name), mode)

    def _list_git_folder(self, key: str, mode: Mode) -> None:
        path = self._store.path(key)
        self._watch(key)
        seen = stamps.now()
        try:
            listed = stamps.list_folder(path)
        except OSError:
            return
        found = {name: status for name, status in listed.items() if git_state.is_kept(name)}
        known = self._manifest.children(key)
        self._manifest.put_folder(key, Folder())
        earlier = len(self.differences)
        with contextlib.suppress(GitError, FileNotFoundError):  # The last state that git could read stays.
            if index := found.pop("index", None):
                self._compare_index(key, index, known.pop("index", None), mode, seen)
        ref_files = []
        with contextlib.suppress(GitError):
            if refs := found.pop("refs", None):
                old = known.pop("refs", None)
                if "commondir" not in found:
                    ref_files = git_state.ref_files(path, lambda folder: self._watch(self._store.key(folder)))
                    self._compare_refs(key, refs, ref_files, old, mode, seen)
        has_moved = False
        with contextlib.suppress(OSError):  # A commit that was reset since the last look shows only here.
            has_moved = self._compare_reflogs(key, ref_files, known.pop("logs", None), mode, seen)
        if "lfs" in listed or "lfs" in known:
            self._compare_lfs(key, known.pop("lfs", None), mode)
        if pool := found.pop("objects", None):
            old = known.pop("objects", None)
            self._record(f"{key}/objects", old, Entry(pool.st_mode, gap="git"), mode)
            self._store.run("INSERT OR IGNORE INTO repositories VALUES (?, 0)", os.fsencode(key))
            if old is None:
                self._to_link.add(key)
        self._compare_children(key, found, known, mode)
        has_moved = has_moved or len(self.differences) > earlier
        if mode != "compare" or has_moved or f"{key}/HEAD" in self._unread:
            self._to_link.add(parent_of(parent_of(key)) if "commondir" in found else key)

    def _compare_index(
        self, key: str, status: os.stat_result, old: Entry | None, mode: Mode, seen: int
    ) -> None:
        stamp = stamps.stamp([status])
        if old is None or old.stamp != stamp:
            stamp = stamp if stamps.is_settled([status], seen) else 0
            entry = git_state.read_index(self._store.path(key), stamp, self._reader.contents)
            self._record(f"{key}/index", old, entry, mode)

    def _compare_refs(
        self,
        key: str,
        status: os.stat_result,
        files: list[os.stat_result],
        old: Entry | None,
        mode: Mode,
        seen: int,
    ) -> None:
        path = self._store.path(key)
        stamp = stamps.stamp(files)
        if old and old.stamp == stamp:
            return
        refs = {
            f"{key}/{name}": ref for name, ref in git_state.read_refs(path, self._reader.contents).items()
        }
        known = self._manifest.below(f"{key}/refs")
        for ref in known.keys() | refs.keys():
            # Where a remote's branches stand is no step. They are kept for when the repository is lost.
            self._record(
                ref, known.get(ref), refs.get(ref), "baseline" if ref == f"{key}/refs/remotes" else mode
            )
        stamp = stamp if stamps.is_settled(files, seen) else 0
        self._record(f"{key}/refs", old, Entry(status.st_mode, stamp=stamp, gap="git"), mode)

    def _compare_reflogs(
        self, key: str, ref_files: list[os.stat_result], old: Entry | None, mode: Mode, seen: int
    ) -> bool:
        """Returns whether a reflog has changed. Only one that loses lines makes a step."""
        path, contents = self._store.path(key), self._reader.contents
        self._watch(f"{key}/logs")
        files = [*ref_files, *filter(None, [stamps.status_of(f"{path}/logs/HEAD")])]
        stamp = stamps.stamp(files)
        if not self._scope.limits.copies or (old and old.stamp == stamp):
            return False
        data = reflogs.read(path)
        stamp = stamp if stamps.is_settled(files, seen) else 0
        new = Entry(REFLOGS, contents.add(data), len(data), stamp) if data else None
        has_shrunk = (
            old and not same(old, new) and reflogs.has_lost_lines(contents.read(old.content) or b"", data)
        )
        self._record(f"{key}/logs", old, new, mode if has_shrunk else "baseline")
        return not same(old, new)

    def _compare_lfs(self, key: str, old: Entry | None, mode: Mode) -> None:
        """Even `git status` may make LFS's folder of objects, so only its loss is a step."""
        self._watch(f"{key}/lfs")
        path = self._store.path(key)
        if not is_folder(f"{path}/{objects.LFS}"):
            self._record(f"{key}/lfs", old, None, mode)
        elif old is None:
            self._manifest.put(f"{key}/lfs", Entry(os.lstat(f"{path}/lfs").st_mode, gap="git"))
            self._to_link.add(key)

    def _link(self, key: str, deadline: float) -> None:
        before_slow_work()
        is_done = not self._scope.limits.copies or objects.link(
            self._store, key, deadline, self._reader.room() // 4
        )
        self._store.run("UPDATE repositories SET linked = ? WHERE key = ?", is_done, os.fsencode(key))

    def _read_files(self) -> None:
        unread, self._unread = self._unread, {}
        self._count(len(unread))
        for key, (status, old, mode) in sorted(unread.items(), key=lambda item: item[1][0].st_size):
            in_bulk = self._work > _FEW and (len(unread) > _FEW or mode == "baseline")
            entry = self._reader.read(key, status, self._started, self._deadline, in_bulk=in_bulk)
            # A file that was read again only for having been written a moment before keeps its copy.
            is_rereading = old is not None and old.content and not old.stamp
            if not (old and entry.gap and is_rereading and is_as_recorded(self._store.path(key), old)):
                self._record(key, old, entry, mode)

    def _record(self, key: str, old: Entry | None, new: Entry | None, mode: Mode) -> None:
        if old and new and same(old, new):
            new = new._replace(owner=old.owner, unsaved=old.unsaved if old.content else new.unsaved)
        else:
            self._note(key, old, new, mode)
        if new != old:
            self._manifest.put(key, new)

    def _note(self, key: str, old: Entry | None, new: Entry | None, mode: Mode) -> None:
        if old and new and old.is_folder and new.is_folder and (old.gap or new.gap) in ("output", "skip"):
            return
        # Output comes and goes without a step. Of what the user skips, only a deletion is worth one.
        old = None if old and old.gap == "output" else old
        new = None if new and new.gap in ("output", "skip") else new
        if mode != "baseline" and key != ROOT and (old or new):
            noted = self.late if mode == "late" else self.differences
            noted[key] = Difference(key, noted[key].before if key in noted else old, new)


def _is_supported(key: str, status: os.stat_result) -> bool:
    """Sockets, FIFOs, devices and Windows' junctions are left alone, like drafts and git's caches."""
    if f"/{DRAFT}" in key or git_state.is_derived(key) or getattr(status, "st_reparse_tag", 0) == _JUNCTION:
        return False
    return stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
