"""Keeps the reflogs of HEAD and the branches, which alone reach a commit after a reset, amend or rebase.

A git folder's reflogs are one content. Each line is the name of a ref, a space, and a line of its log.
"""

import contextlib
import os
import sys

from hookwright.snapshots import git_state
from hookwright.system.walk import walk


def read(folder: str) -> bytes:
    logs = f"{folder}/logs"
    found = walk(f"{logs}/refs/heads", lambda path: True, limit=sys.maxsize)
    branches = (path for path, is_folder in found if not is_folder)
    lines = []
    for path in (f"{logs}/HEAD", *sorted(branches)):
        if not path.endswith(".lock"):
            name = os.fsencode(path[len(logs) + 1 :])
            lines += [b"%b %b" % (name, line) for line in _lines_in(path)]
    return b"\n".join(lines)


def has_lost_lines(earlier: bytes, later: bytes) -> bool:
    return not set(_lines(later)).issuperset(_lines(earlier))


def merged(earlier: bytes, later: bytes) -> bytes:
    """All lines of both, the earlier ones first."""
    if not has_lost_lines(earlier, later):
        return later
    known = set(_lines(earlier))
    return b"\n".join([*_lines(earlier), *(line for line in _lines(later) if line not in known)])


def put_back(folder: str, kept: bytes) -> None:
    """Add the lines that the logs of the present refs have lost. Raises `GitError` or `OSError`."""
    logs: dict[bytes, list[bytes]] = {}
    for line in _lines(merged(kept, read(folder))):
        name, _, entry = line.partition(b" ")
        logs.setdefault(name, []).append(entry)
    branches = git_state.git_in(folder).call("for-each-ref", "--format=%(refname)", "refs/heads").split()
    for name in logs.keys() & {b"HEAD", *branches}:
        path, draft = f"{folder}/logs/{os.fsdecode(name)}", f"{folder}/logs.hookwright.new"
        if logs[name] != _lines_in(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(draft, "wb") as file:
                file.writelines(entry + b"\n" for entry in logs[name])
            os.replace(draft, path)


def _lines_in(path: str) -> list[bytes]:
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
        return _lines(file.read())
    return []


def _lines(data: bytes) -> list[bytes]:
    return list(filter(None, data.split(b"\n")))
