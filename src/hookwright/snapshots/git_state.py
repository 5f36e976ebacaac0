"""Reads a repository's refs, stashes and index as entries. Nothing here writes to the repository."""

import contextlib
import os
from collections.abc import Callable, Iterator

from hookwright.catalog import hosts
from hookwright.git.checkouts import pointer
from hookwright.git.runner import Git, GitError
from hookwright.snapshots import stamps
from hookwright.snapshots.contents import Contents, id_of
from hookwright.snapshots.model import INDEX, REF, REMOTES, STASH, Entry
from hookwright.system.files import read_start
from hookwright.system.walk import names_in_folder

# The rest of a git folder is kept as ordinary files: HEAD, the configuration, a rebase under way.
_NOT_KEPT = frozenset(
    """
    logs packed-refs reftable lfs annex rr-cache lost-found FETCH_HEAD ORIG_HEAD AUTO_MERGE COMMIT_EDITMSG
    gc.log gc.pid gitk.cache fsmonitor--daemon fsmonitor--daemon.ipc
    """.split()
).union(hosts.IN_GIT)
_TIME_BYTES = 8


def is_kept(name: str) -> bool:
    """Whether a name directly in a git folder gets an entry."""
    return name not in _NOT_KEPT and not name.endswith((".lock", ".new"))


def is_noise(name: str) -> bool:
    """Whether a write to this name in a git folder changes nothing that is kept."""
    return not is_kept(name) and name not in ("packed-refs", "reftable", "logs", "lfs")


def is_derived(key: str) -> bool:
    """Whether this is the list of refs that `git gc` writes for web servers."""
    return key.endswith("/info/refs") and "/.git/" in key


def git_in(folder: str, timeout: float | None = None) -> Git:
    """Git for a git folder alone, whose work tree may be gone."""
    return Git(folder, timeout=timeout, trusted=True, variables={"GIT_DIR": folder, "GIT_WORK_TREE": folder})


def committed_ids(folder: str) -> set[bytes]:
    """The ids of the files in the last commit."""
    # A partial clone may lack some, which shows only when their sizes are asked for.
    is_partial = any(
        name.endswith(".promisor") for name in names_in_folder(f"{_common(folder)}/objects/pack")
    )
    try:
        listing = git_in(folder).call("ls-tree", "-rlz" if is_partial else "-rz", "--full-tree", "HEAD")
    except GitError:
        return set()
    records = (line.partition(b"\t")[0] for line in listing.split(b"\0")[:-1])
    return {bytes.fromhex(record[12:52].decode()) for record in records if _is_whole_blob(record)}


def read_index(folder: str, stamp: int, contents: Contents) -> Entry:
    """The index, under an id that changes only with what is staged. Raises `GitError` or `OSError`."""
    with open(f"{folder}/index", "rb") as file:
        # Git needs the index's own time to tell which of the times in it can be trusted.
        data = os.fstat(file.fileno()).st_mtime_ns.to_bytes(_TIME_BYTES) + file.read()
    id_ = id_of(b"index\0" + git_in(folder).call("ls-files", "--stage", "-v", "-z"))
    return Entry(INDEX, contents.add(data, id_=id_), len(data), stamp)


def unpack_index(data: bytes) -> tuple[bytes, int]:
    """The index file that `read_index` kept, and its time."""
    return data[_TIME_BYTES:], int.from_bytes(data[:_TIME_BYTES])


def ref_files(folder: str, watch: Callable[[str], None]) -> list[os.stat_result]:
    """The status of every file that refs are stored in."""
    statuses = [stamps.status_of(f"{folder}/{name}") for name in ("packed-refs", "logs/refs/stash")]
    for top in ("refs", "reftable"):
        pending = [f"{folder}/{top}"]
        while pending:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                watch(path := pending.pop())
                for name, status in stamps.list_folder(path).items():
                    statuses.append(status)
                    if Entry(status.st_mode).is_folder:
                        pending.append(f"{path}/{name}")
    if os.path.isdir(f"{folder}/logs/refs"):
        watch(f"{folder}/logs/refs")
    return [status for status in statuses if status]


def read_refs(folder: str, contents: Contents) -> dict[str, Entry]:
    """Each ref by its full name. The stashes are one entry, and so are all remotes' branches."""
    git = git_in(folder)
    values, remotes = {}, []
    for line in git.call("for-each-ref", "--format=%(refname) %(objectname) %(symref)").splitlines():
        name, commit, target = line.split(b" ")
        if name.startswith(b"refs/remotes/"):
            remotes.append(line)
        elif name == b"refs/stash":
            values["refs/stash"] = STASH, b"\n".join(stashes(git))
        elif not target:
            values[os.fsdecode(name)] = REF, commit
    if remotes:
        values["refs/remotes"] = REMOTES, b"\n".join(remotes)
    return {name: Entry(mode, contents.add(data), len(data)) for name, (mode, data) in values.items()}


def stashes(git: Git) -> list[bytes]:
    """Each stash's commit and message, newest first."""
    return git.call(
        "log", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--", accept=(0, 128)
    ).splitlines()


def other_checkouts(folder: str, is_ours: Callable[[str], bool]) -> Iterator[str]:
    """The paths in a git folder that belong to checkouts where someone else may be at work."""
    parts = {folder: os.path.dirname(folder)} if folder.endswith("/.git") else {}
    for name in names_in_folder(f"{folder}/worktrees"):
        if link := pointer(f"{folder}/worktrees/{name}", "gitdir"):
            parts[f"{folder}/worktrees/{name}"] = os.path.dirname(link)
    for part, checkout in parts.items():
        if not is_ours(checkout):
            yield from [f"{part}/HEAD", f"{part}/index"] if part == folder else [part]
            if branch := branch_of(part):
                yield f"{folder}/{branch}"


def branch_of(folder: str) -> str:
    """The full name of the branch that is checked out, if one is."""
    return read_start(f"{folder}/HEAD", 4096).strip().partition("ref: ")[2]


def _common(folder: str) -> str:
    return pointer(folder, "commondir") or folder


def _is_whole_blob(record: bytes) -> bool:
    return record[7:11] == b"blob" and not record.endswith(b"BAD")
