"""Hard links to a repository's object files, which keep its commits alive at no cost in space.

Git and Git LFS never change an object file. Where a link is impossible, as across disks, the file is copied.
"""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator, Sequence

from hookwright.git.runner import Git
from hookwright.snapshots import stamps
from hookwright.snapshots.store import Store
from hookwright.system.walk import names_in_folder

LFS = "lfs/objects"

_DRAFT = "tmp_hookwright"
_COPIED_PER_SECOND = 100_000_000


def mirror_of(store: Store, key: str) -> str:
    """The folder that mirrors the objects of the git folder with this key."""
    return os.path.join(store.folder, "git", hashlib.sha1(os.fsencode(key)).hexdigest()[:16])


def repositories(store: Store) -> list[str]:
    """The keys of the git folders that have been seen, also those that are gone."""
    return [os.fsdecode(key) for (key,) in store.run("SELECT key FROM repositories")]


def link(store: Store, key: str, deadline: float, room: int) -> bool:
    """Mirror the objects that are new, copying at most `room` bytes. False if time ran out."""
    began, signs = stamps.now(), _signs_of_lfs(store.path(key))
    setting, stamp = f"lfs {mirror_of(store, key)[-16:]}", stamps.stamp(signs)
    with_lfs = bool(signs) and store.get(setting) != stamp
    for source, mirror in _folders(store, key, mirrored=False, with_lfs=with_lfs):
        seen, status = stamps.now(), stamps.status_of(source)
        # A mirrored folder takes its source's time once it is complete.
        known = stamps.status_of(mirror)
        if status is None or (known and known.st_mtime_ns == status.st_mtime_ns):
            continue
        os.makedirs(mirror, exist_ok=True)
        for name in _missing(source, mirror):
            if time.monotonic() > deadline:
                return False
            with contextlib.suppress(FileNotFoundError):  # `git gc` may be running
                try:
                    os.link(f"{source}/{name}", f"{mirror}/{name}")
                except OSError:
                    size = os.path.getsize(f"{source}/{name}")
                    if size > room:
                        store.set("history not kept", os.fsencode(key))
                    elif time.monotonic() + size / _COPIED_PER_SECOND > deadline:
                        return False
                    else:
                        _copy(f"{source}/{name}", f"{mirror}/{name}")
                        room -= size
        if stamps.is_settled([status], seen):
            os.utime(mirror, ns=(status.st_atime_ns, status.st_mtime_ns))
    if with_lfs and stamps.is_settled(signs, began):
        store.set(setting, stamp)
    return True


def put_back(store: Store, key: str) -> None:
    """Give a repository the object files that it has lost."""
    for target, mirror in _folders(store, key, mirrored=True):
        os.makedirs(target, exist_ok=True)
        for name in _missing(mirror, target):
            try:
                os.link(f"{mirror}/{name}", f"{target}/{name}")
            except OSError:
                _copy(f"{mirror}/{name}", f"{target}/{name}")


def orphans(store: Store, key: str) -> Iterator[tuple[str, os.stat_result]]:
    """The mirrored files that the repository itself no longer has."""
    for source, mirror in _folders(store, key, mirrored=True):
        for name in _missing(mirror, source):
            yield f"{mirror}/{name}", os.lstat(f"{mirror}/{name}")


def pruned_from_lfs(store: Store) -> Iterator[tuple[str, os.stat_result]]:
    """The mirrored files that LFS has let go of, in repositories that still have their LFS folder."""
    for key in repositories(store):
        if os.path.isdir(f"{store.path(key)}/{LFS}"):
            top = f"{mirror_of(store, key)}/lfs/"
            yield from (each for each in orphans(store, key) if each[0].startswith(top))


def read(store: Store, ids: Sequence[bytes]) -> dict[bytes, bytes]:
    """Those of the blobs that a mirror or a repository has. Raises `GitError`."""
    folders = [
        folder
        for key in repositories(store)
        for folder in (mirror_of(store, key), f"{store.path(key)}/objects")
    ]
    output = reader(store, folders).call("cat-file", "--batch", stdin=_lines(ids))
    return {id_: blob for id_, blob in zip(ids, parse_batch(output), strict=True) if blob is not None}


def present(git: Git, ids: Sequence[bytes]) -> set[bytes]:
    """Those of the objects that git has."""
    lines = git.call("cat-file", "--batch-check", stdin=_lines(ids)).splitlines()
    return {id_ for id_, line in zip(ids, lines, strict=True) if not line.endswith(b" missing")}


def reader(store: Store, folders: Sequence[str]) -> Git:
    """Git in an empty repository of ours that sees the objects in `folders`."""
    empty = os.path.join(store.folder, "git", "reader")
    if not os.path.exists(f"{empty}/HEAD"):
        for name in ("objects", "refs"):
            os.makedirs(f"{empty}/{name}", exist_ok=True)
        with open(f"{empty}/HEAD", "w") as head:
            head.write("ref: refs/heads/none\n")
    quoted = (f.replace("\\", "\\\\").replace('"', '\\"') for f in folders if os.path.isdir(f))
    alternates = os.pathsep.join(f'"{folder}"' for folder in quoted)
    variables = {"GIT_DIR": empty, "GIT_ALTERNATE_OBJECT_DIRECTORIES": alternates}
    return Git(empty, timeout=600, trusted=True, variables=variables)


def parse_batch(output: bytes) -> Iterator[bytes | None]:
    """Each object in the output of `git cat-file --batch`, or None for one that is missing."""
    start = 0
    while start < len(output):
        end = output.index(b"\n", start)
        size = output[start:end].rpartition(b" ")[2]
        if size.isdigit():
            start = end + int(size) + 2
            yield output[end + 1 : start - 1]
        else:
            start = end + 1
            yield None


def _lines(ids: Sequence[bytes]) -> bytes:
    return "".join(f"{id_.hex()}\n" for id_ in ids).encode()


def _folders(store: Store, key: str, *, mirrored: bool, with_lfs: bool = True) -> Iterator[tuple[str, str]]:
    """Each folder of object files, as its paths in the repository and the mirror.

    With `mirrored` these are the folders that the mirror has, and otherwise the repository's.
    """
    git, mirror = store.path(key), mirror_of(store, key)
    for name in names_in_folder(mirror if mirrored else f"{git}/objects"):
        if len(name) == 2 or name in ("pack", "info"):
            yield f"{git}/objects/{name}", f"{mirror}/{name}"
    lfs = f"{mirror}/lfs" if mirrored else f"{git}/{LFS}"
    for first in names_in_folder(lfs) if with_lfs else ():
        for second in names_in_folder(f"{lfs}/{first}"):
            if len(first) == len(second) == 2:
                yield f"{git}/{LFS}/{first}/{second}", f"{mirror}/lfs/{first}/{second}"


def _signs_of_lfs(git: str) -> list[os.stat_result]:
    """The statuses of LFS's top folders, which tell of a new object without a walk through the rest.

    LFS writes each object in `tmp` or `incomplete` before it moves it into place.
    """
    try:
        return [*stamps.list_folder(f"{git}/lfs").values(), *stamps.list_folder(f"{git}/{LFS}").values()]
    except OSError:
        return []


def _missing(source: str, target: str) -> list[str]:
    """The finished object files that `target` lacks. A pack comes before its index, as git needs."""
    names = set(names_in_folder(source)) - set(names_in_folder(target))
    if source.endswith("/info"):
        return list(names & {"alternates"})
    wanted = (name for name in names if not name.startswith(("tmp_", ".tmp", "multi-pack-index")))
    return sorted(wanted, key=lambda name: name.endswith(".idx"))


def _copy(source: str, target: str) -> None:
    import shutil

    draft = os.path.join(os.path.dirname(target), _DRAFT)
    try:
        shutil.copyfile(source, draft)
        os.replace(draft, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
