"""Git's part in the scratch copy: what to leave out, and a repository with the same history."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from hookwright.git.checkouts import git_dir_of
from hookwright.git.runner import Git

# Git sets these for its own hooks. Passed on, they would lead back to the real repository.
GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
REMOTES = "remotes.config"
"""The file in the clone's `.git` that defines the remotes. They can be read but not pushed to."""
_TIMEOUT = 60


def ignored(project: Path) -> set[str]:
    """The project's files and folders that git ignores. Raises `GitError`."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {
        name.rstrip("/") for name in Git(str(project), timeout=_TIMEOUT).run("ls-files", *options).split("\0")
    }


def make_clone(clone: Path, root: Path, project: Path, unseen: Iterable[str]) -> None:
    """Clone the refs, branch and index of `root`, without its files.

    Git will miss no file outside `project`, and not see those named in `unseen`. Raises `GitError`.
    """
    git = Git(str(clone), timeout=_TIMEOUT, trusted=True, variables={"GIT_ALLOW_PROTOCOL": "file"}).call
    clone.mkdir(exist_ok=True)
    git("clone", "-q", "--shared", "--no-checkout", "--template=", "-o", "origin", str(root), ".")
    git("remote", "remove", "origin")
    git(
        "fetch",
        "-q",
        "--update-head-ok",
        "--update-shallow",
        "--no-recurse-submodules",
        str(root),
        "+refs/*:refs/*",
    )
    for pattern in ("index", "sharedindex.*"):
        for file in Path(git_dir_of(str(root))).glob(pattern):
            shutil.copy2(file, clone / ".git")
    with (clone / ".git/config").open("a", encoding="utf-8") as config:
        # The copied files keep their size and time, so with these settings the index stays fresh.
        config.write(f"[core]\ncheckStat = minimal\ntrustCtime = false\n[include]\npath = {REMOTES}\n")
    (clone / ".git" / REMOTES).write_bytes(os.fsencode("".join(_remotes(root))))
    if project != root:
        others = git("ls-files", "-z", "--", f":(exclude,literal){project.relative_to(root).as_posix()}")
        git("update-index", "--skip-worktree", "-z", "--stdin", stdin=others)
    (clone / ".git/info").mkdir(exist_ok=True)
    (clone / ".git/info/exclude").write_text("\n".join(unseen), encoding="utf-8")


def hide_changes(clone: Path, file: Path) -> None:
    """Have git take a file of the clone for unchanged, if it tracks the file."""
    git = Git(str(clone), timeout=_TIMEOUT, trusted=True)
    git.call("update-index", "--assume-unchanged", "--", str(file), accept=(0, 128))


def _remotes(root: Path) -> Iterator[str]:
    """The configuration of the remotes and of the branches' upstreams, with pushes sent nowhere."""
    for key, values in Git(str(root), timeout=_TIMEOUT).config.items():
        if match := re.fullmatch(r"(remote|branch)\.(.+)\.(url|fetch|remote|merge)", key):
            name, value = (json.dumps(text, ensure_ascii=False) for text in (match[2], values[-1]))
            yield f"[{match[1]} {name}]\n{match[3]} = {value}\n"
            if match[3] == "url":
                yield f"pushurl = {os.devnull}\n"
