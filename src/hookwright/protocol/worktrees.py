"""Finds git's work trees from their files, without starting git."""

import os


def is_work_tree(folder: str) -> bool:
    """Whether `folder` is the top of a work tree. An empty `.git` folder does not make it one."""
    dot_git = os.path.join(folder, ".git")
    return os.access(dot_git, os.F_OK) and (os.path.isfile(dot_git) or os.path.lexists(f"{dot_git}/HEAD"))


def find_root(path: str) -> str | None:
    """The top of the work tree that holds `path`."""
    while not is_work_tree(path):
        parent = os.path.dirname(path)
        if parent == path:
            return None
        path = parent
    return path


def pointer(folder: str, name: str) -> str | None:
    """The real path that one of git's one-line files holds, such as `.git`, `gitdir` or `commondir`."""
    file = os.path.join(folder, name)
    if not os.path.isfile(file):
        return None
    try:
        with open(file, encoding="utf-8-sig", errors="surrogateescape") as stream:
            target = stream.readline(4096).rstrip("\n").removeprefix("gitdir: ")
        return os.path.realpath(os.path.join(folder, target)) if target else None
    except (OSError, ValueError):
        return None
