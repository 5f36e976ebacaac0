"""Tells whether commits live on elsewhere under other ids, and whose commits a forced push would drop."""

import re

from hookwright.git.runner import Git

_MOST_COMMITS = "--max-count=200"
_MOST_FILES = 500
_PATCH = ("-U0", "--no-renames", "--binary", "--no-color", "--no-prefix")


def is_merged(git: Git, branch: str, target: str) -> bool:
    """Whether `target` has the branch's changes, by a squash or commit by commit."""
    base = git.run("merge-base", target, branch, accept=(0, 1, 128)).strip()
    if not base:
        return False
    if not git.run(
        "rev-list", "--cherry-pick", "--right-only", "--max-count=1", f"{target}...{branch}", "--"
    ):
        return True
    files = git.run("diff", "--name-only", "-z", "--no-renames", base, branch, "--").split("\0")[:-1]
    if not 0 < len(files) <= _MOST_FILES:
        return False
    changes = _changes(git.run("diff", *_PATCH, base, branch, "--"))
    specs = (f":(literal){name}" for name in files)
    log = git.run("log", "-p", *_PATCH, "--format=%x00", _MOST_COMMITS, f"{base}..{target}", "--", *specs)
    return changes in map(_changes, log.split("\0"))


def _changes(patch: str) -> list[str]:
    """A patch without its line numbers and object ids, which differ on another base."""
    return [line for line in patch.split("\n") if line and not line.startswith(("@@", "index "))]


def other_authors(git: Git, tracking: str, source: str, *, ever: bool) -> list[str]:
    """Who else has commits on a remote's branch that `source` lacks, also in rebased form.

    With `ever`, commits that were seen there earlier count too.
    """
    tips = [tracking]
    if ever:
        tips += git.run("log", "-g", "--format=%H", "--max-count=20", tracking, "--", accept=(0, 128)).split()
    others = (f"--exclude={tracking.removeprefix('refs/remotes/')}", "--remotes")
    dropped = _commits(git, *tips, "--not", source, *others)
    if not dropped:
        return []
    configured = git.config.get("user.email", [""])[-1]
    user = configured or git.run("log", "-1", "--format=%ce", source, "--", accept=(0, 128)).strip()
    return sorted(
        {name for email, _, name in dropped - _commits(git, source) if email.lower() != user.lower()}
    )


def _commits(git: Git, *revisions: str) -> set[tuple[str, str, str]]:
    """The author's address, time and name of each commit, which a rebase keeps."""
    log = git.run("log", "--format=%ae %at %an", _MOST_COMMITS, "--ignore-missing", *revisions, "--")
    return set(re.findall(r"(?m)^(\S*) (\d+) (.*)", log))
