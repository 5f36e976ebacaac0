"""Where Claude Code keeps things. Only `os.path` is used here, since `trust` needs it on every call."""

import os
import sys
from collections.abc import Iterator, Mapping

from hookwright.protocol.worktrees import is_work_tree, pointer

MANAGED_FOLDER = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}.get(sys.platform, "/etc/claude-code")


def state_file(environ: Mapping[str, str] = os.environ) -> str:
    """The file in which Claude Code remembers trusted folders and the user's MCP servers."""
    folder = environ.get("CLAUDE_CONFIG_DIR") or environ.get("HOME") or os.path.expanduser("~")
    return os.path.join(folder, ".claude.json")


def up_to_repository(folder: str) -> Iterator[str]:
    """An absolute folder and those above it, as far as the root of its git work tree."""
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if parent == folder or is_work_tree(folder):
            return
        folder = parent


def repository_root(folder: str) -> str | None:
    """The root of the repository around an absolute folder; for a worktree, of the main checkout."""
    *_, top = up_to_repository(folder)
    if not is_work_tree(top):
        return None
    return _main_checkout(top) or top


def _main_checkout(worktree: str) -> str | None:
    link = os.path.join(worktree, ".git")
    record = pointer(worktree, ".git")
    # Any folder can claim to be a worktree of a trusted repository, so that one must claim it too.
    if record is None or pointer(record, "gitdir") != os.path.realpath(link):
        return None
    worktrees = os.path.dirname(record)
    git_folder = os.path.dirname(worktrees)
    if (os.path.basename(git_folder), os.path.basename(worktrees)) != (".git", "worktrees"):
        return None
    return os.path.dirname(git_folder)
