"""Notices a change to the real project, for when the kernel cannot forbid one."""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from hookwright.catalog.dependencies import DEPENDENCY_FOLDERS, NEVER_SEARCHED, PACKAGE_CACHES
from hookwright.catalog.regenerable import is_lock_file, is_regenerable_path
from hookwright.git.checkouts import common_dir_of, find_root, head_of
from hookwright.git.runner import Git
from hookwright.secrets.files import is_project_secret

# An editor rewrites the index, the remote branches and the objects by itself, so those files are left out.
_IN_GIT = ("config", "hooks", "packed-refs", "refs/heads", "refs/tags", "refs/stash")
_TIMEOUT = 60


def state_of(project: Path, *, but: Path) -> dict[str, object]:
    """A value for each file and each part of the repository, which changes with it. Raises `GitError`.

    Logs, caches and what git ignores are left out, since a running server or session writes them too.
    """
    state: dict[str, object] = {}
    if root := find_root(str(project)):
        git = Git(str(project), timeout=_TIMEOUT, trusted=True)
        excluded = (f"--exclude={name}/" for name in DEPENDENCY_FOLDERS)
        names = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", *excluded).split("\0")
        names += [name for name in os.listdir(project) if is_project_secret(f"/{name}")]
        state = {".git/HEAD": head_of(root), ".git/index": git.run("ls-files", "-z", "--stage")}
        for name in _IN_GIT:
            path = os.path.join(common_dir_of(root), name)
            state[f".git/{name}"] = {file: _stamp(file) for file in _files(path)}
    else:
        names = [Path(file).relative_to(project).as_posix() for file in _files(str(project))]
    own = f"{but.relative_to(project).as_posix()}/" if but.is_relative_to(project) else "/"
    return state | {name: _stamp(f"{project}/{name}") for name in names if name and not name.startswith(own)}


def first_change(before: dict[str, object], after: dict[str, object]) -> str | None:
    """The name of something that differs between two results of `state_of`."""
    changed = (name for name in {**before, **after} if before.get(name) != after.get(name))
    return next(
        (name for name in changed if is_lock_file(name) or not is_regenerable_path(name.split("/"))), None
    )


def modified_since(start: float, folders: Iterable[Path]) -> str | None:
    """A path in these folders of installed packages that has changed since `start`, caches aside."""
    now = time.time()  # an archive may have left a time in the future

    def is_new(path: str) -> bool:
        with contextlib.suppress(OSError):
            return start < os.lstat(path).st_mtime <= now
        return False

    for top in folders:
        for folder, subfolders, files in os.walk(top):
            has_new_cache = any(is_new(f"{folder}/{name}") for name in subfolders if name in PACKAGE_CACHES)
            subfolders[:] = [name for name in subfolders if name not in PACKAGE_CACHES]
            paths = [f"{folder}/{name}" for name in files] + ([] if has_new_cache else [folder])
            if path := next(filter(is_new, paths), None):
                return path
    return None


def _files(path: str) -> Iterator[str]:
    """The file at `path`, or the files below it."""
    if os.path.isfile(path):
        yield path
    for folder, subfolders, files in os.walk(path):
        subfolders[:] = [name for name in subfolders if name not in NEVER_SEARCHED]
        yield from (os.path.join(folder, name) for name in files)


def _stamp(path: str) -> object:
    try:
        info = os.lstat(path)
    except OSError:
        return None
    return info.st_mode, info.st_size, info.st_mtime_ns
