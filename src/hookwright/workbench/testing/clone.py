"""Git's part in the scratch copy: what to leave out, and a repository with the same history."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from hookwright.guard.git import Git, GitError

# Git sets these for its own hooks. Passed on, they would lead back to the real repository.
GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def ignored(project: Path) -> set[str]:
    """The project's files and folders that git ignores. Raises `GitError`."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {name.rstrip("/") for name in Git(str(project), timeout=60).run("ls-files", *options).split("\0")}


def make_clone(clone: Path, root: Path, project: Path, unseen: Iterable[str]) -> None:
    """The history and branch of `root`, with no files, and no remote that a hook could push to.

    Git will miss no file outside `project`, and not see those named in `unseen`. Raises `GitError`.
    """
    env = {name: value for name, value in os.environ.items() if name not in GIT_LOCATIONS}

    def git(*args: str, stdin: bytes = b"", check: bool = True) -> bytes:
        done = subprocess.run(["git", *args], cwd=clone, env=env, input=stdin, capture_output=True)
        if check and done.returncode:
            raise GitError(f"git {args[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    clone.mkdir(exist_ok=True)
    git("clone", "-q", "--shared", "--no-checkout", "--template=", "-o", "origin", str(root), ".")
    git("remote", "remove", "origin")
    git("read-tree", "HEAD", check=False)  # there may be no commit yet
    if project != root:
        others = git("ls-files", "-z", "--", f":(exclude,literal){project.relative_to(root).as_posix()}")
        git("update-index", "--skip-worktree", "-z", "--stdin", stdin=others)
    (clone / ".git/info").mkdir(exist_ok=True)
    (clone / ".git/info/exclude").write_text("\n".join(unseen), encoding="utf-8")
