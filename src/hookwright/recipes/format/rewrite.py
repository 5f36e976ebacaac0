"""Run a formatter over one file, and write the result only when that is safe."""

import enum
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from hookwright.recipes.format.formatters import Job
from hookwright.recipes.format.prettier import DAEMON_ENVIRONMENT, daemon_command
from hookwright.system.processes import Finished, run

LARGEST_FILE = 2 << 20
"""Bytes. What is larger is data, not code that people read."""

# This is rarely needed, and so is not compiled on import.
_DECORATION = r"(?m)\x1b\[[\d;]*m|^\[error\] ?|^(?:[Ww]arning:|\[warn\]).*|━+|[╷╵]"

_BEYOND_ASCII = re.compile(r"[^\s -~\ufeff]")
_MESSAGE_LINES = 8
_MESSAGE_WIDTH = 200


class Status(enum.Enum):
    """What came of formatting a file."""

    FORMATTED = enum.auto()
    UNTOUCHED = enum.auto()
    SKIPPED = enum.auto()
    SYNTAX_ERROR = enum.auto()
    NOT_INSTALLED = enum.auto()
    FAILED = enum.auto()


class Result(NamedTuple):
    """`message` is the formatter's own, cut short."""

    status: Status
    message: str = ""
    was_formatted: bool = False
    """The version from before the agent is known to be formatted."""


def reformat(
    job: Job, earlier: Callable[[], Iterable[bytes | None]], timeout: float, *, side_by_side: bool
) -> Result:
    """Format the file, unless it was unformatted before the agent came, or is changed again meanwhile.

    `earlier` gives its earlier versions, the latest first. They matter only if the layout would change, but
    `side_by_side` checks them at once, so that nobody waits for two runs in a row.
    """
    program = job.program()
    if program is None:
        return Result(Status.NOT_INSTALLED)
    try:
        if os.path.getsize(job.path) > LARGEST_FILE or not os.access(job.path, os.W_OK):
            return Result(Status.UNTOUCHED)
        before = _read(job.path)
        if not _is_utf8(before):
            return Result(Status.UNTOUCHED)
        was_formatted = None
        if side_by_side and not daemon_command(job):  # The daemon takes one file at a time.
            with ThreadPoolExecutor(1) as pool:
                running = pool.submit(_run_formatter, program, job, before, timeout)
                was_formatted = _was_formatted(program, job, earlier(), timeout)
            done = running.result()
        else:
            done = _run_formatter(program, job, before, timeout)
        if done.status != 0:
            result = _failure(job, done)
            if result.status is Status.SYNTAX_ERROR and _was_broken(program, job, earlier(), timeout):
                return Result(Status.UNTOUCHED)
            return result if _read(job.path) == before else Result(Status.UNTOUCHED)
        # Some formatters print nothing for a file that they ignore.
        if not done.complete or not done.stdout.strip() or done.stdout == before:
            return Result(Status.UNTOUCHED, was_formatted=bool(was_formatted))
        if was_formatted is None:
            was_formatted = _was_formatted(program, job, earlier(), timeout)
        if not was_formatted:
            return Result(Status.UNTOUCHED)
        if _loses_text(before, done.stdout):
            return Result(Status.FAILED, "it would change characters beyond ASCII; a newer version may not")
        written = _swap(job.path, before, done.stdout)
    except FileNotFoundError:
        # Either the file has gone, or the program's interpreter has.
        return Result(Status.NOT_INSTALLED if os.path.exists(job.path) else Status.UNTOUCHED)
    except OSError as error:
        return Result(Status.FAILED, str(error))
    return Result(Status.FORMATTED if written else Status.UNTOUCHED, was_formatted=True)


def _was_formatted(program: str, job: Job, versions: Iterable[bytes | None], timeout: float) -> bool:
    """The latest version that the formatter can read decides. A new file counts as formatted."""
    for content in (each for each in versions if each is not None):
        if not content.strip():
            return True
        if (done := _run_formatter(program, job, content, timeout)).status == 0:
            # Git may keep other line endings than the work tree.
            return done.stdout.splitlines() == content.splitlines()
    return False


def _was_broken(program: str, job: Job, versions: Iterable[bytes | None], timeout: float) -> bool:
    """Whether the file did not parse before either, as when the user is half-way through typing it."""
    content = next(iter(versions))
    return bool(content and _run_formatter(program, job, content, timeout).status)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _is_utf8(content: bytes) -> bool:
    # Prettier would turn every other byte into U+FFFD.
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return b"\0" not in content


def _run_formatter(program: str, job: Job, content: bytes, timeout: float) -> Finished:
    folder = os.path.dirname(job.path) if job.formatter.in_file_folder else job.folder
    start = partial(run, cwd=folder, stdin=content, timeout=timeout, limit=8 * LARGEST_FILE)
    # Whatever goes wrong in the daemon is left for the formatter itself to explain.
    if (daemon := daemon_command(job)) and (done := start(daemon, env=DAEMON_ENVIRONMENT)).status == 0:
        return done
    return start([program, *job.formatter.arguments(job)])


def _loses_text(before: bytes, after: bytes) -> bool:
    """Whether a character beyond ASCII is gone. Biome 1 prints `√` for `✔`, as if to a poor terminal."""
    old, new = (Counter(_BEYOND_ASCII.findall(each.decode(errors="replace"))) for each in (before, after))
    return bool(old - new)


def _swap(path: str, expected: bytes, new: bytes) -> bool:
    """Replace the content if it is still `expected`.

    In place, as editors do: the owner, mode, links and attributes stay, and a program that has the
    file open does not go on writing to a file without a name.
    """
    with open(path, "r+b", buffering=0) as file:
        if file.read() != expected:
            return False
        # Should we be killed before the file is shortened, it ends in blank lines and not in old code.
        padded = new.ljust(len(expected), b"\n")
        file.seek(0)
        if file.write(padded) < len(padded):
            file.seek(0)
            file.write(expected)
            file.truncate()
            raise OSError(f"there is no room on the disk for {path}")
        file.truncate(len(new))
    return True


def _failure(job: Job, done: Finished) -> Result:
    if done.status is None:
        return Result(Status.FAILED, "it ran out of time")
    if b"formatter is currently disabled" in done.stderr:  # Biome, for one language or folder
        return Result(Status.UNTOUCHED)
    text = re.sub(_DECORATION, "", (done.stderr or done.stdout).decode(errors="replace"))
    lines = [line.rstrip() for line in text.replace(job.path, os.path.basename(job.path)).splitlines()]
    message = "\n".join([line[:_MESSAGE_WIDTH] for line in lines if line][:_MESSAGE_LINES])
    # The user's own formatter words its errors in a way that we cannot know, so any line number counts.
    is_syntax = job.is_syntax_error(text) or (
        job.formatter.is_custom and re.search(r":\d+|\bline \d+", message)
    )
    status = Status.SYNTAX_ERROR if is_syntax else Status.FAILED
    return Result(status, message or f"it ended with status {done.status}")
