"""What the agent itself did to a file earlier in the session, as its transcript shows.

Being new is not enough to make a file the agent's: the user saves files during a session too, and
an editor that writes by renaming gives an old file a new birth time. So a file is the agent's own
only if the transcript's first mention of it creates it, or if it was born while one of the agent's
commands ran and nothing mentioned it before. Where the transcript cannot be read, nothing is.
"""

from __future__ import annotations

import json
import os
import re
import sys
from bisect import bisect_right
from datetime import datetime
from functools import cached_property
from typing import Any

_MAX_BYTES = 64_000_000
# A file's times come from a coarser clock than the transcript's.
_CLOCK_SLACK = 0.02
_STAMP = re.compile(rb'"timestamp": ?"([^"]+)"')
_RUNS_COMMANDS = re.compile(rb'"name": ?"(?:Bash|PowerShell|Task|Agent)"')


class Session:
    """The transcript of the conversation that a call belongs to."""

    def __init__(self, transcript: str | None) -> None:
        self._transcript = transcript

    def created(self, path: str) -> bool:
        """Whether the file or folder did not exist until the agent made it."""
        if not self._text:
            return False
        first = self._first_mention(path)
        if first is not None and _creates(first, path):
            return True
        born = _birth_time(path)
        call = self._call_at(born) if born else None
        if call is None or not _RUNS_COMMANDS.search(call):
            return False
        return first is None or _time(first) >= _time(call)

    def last_wrote(self, path: str) -> bool:
        """Whether the file's latest change was made during one of the agent's tool calls."""
        return bool(self._text) and self._call_at(os.lstat(path).st_mtime) is not None

    def has_read(self, path: str) -> bool:
        """Whether a finished call of a file tool named the path."""
        named = re.escape(json.dumps(path, ensure_ascii=False).encode(errors="replace"))
        return re.search(rb'"filePath": ?' + named, self._text) is not None

    @cached_property
    def _text(self) -> bytes:
        try:
            if self._transcript and os.path.isfile(self._transcript):
                with open(self._transcript, "rb") as file:
                    text = file.read(_MAX_BYTES + 1)
                return text if len(text) <= _MAX_BYTES else b""
        except OSError:
            pass
        return b""

    @cached_property
    def _turns(self) -> list[tuple[float, bytes]]:
        """The lines that start or end a tool call, with their times."""
        lines = self._text.split(b"\n")
        turns = [(_time(line), line) for line in lines if b'"tool_use"' in line or b'"tool_result"' in line]
        return sorted(turns, key=lambda turn: turn[0])

    def _call_at(self, moment: float) -> bytes | None:
        """The line that started the call that was running at `moment`, if that call has ended."""
        for slack in (0, _CLOCK_SLACK):
            after = bisect_right(self._turns, moment + slack, key=lambda turn: turn[0])
            if 0 < after < len(self._turns):
                start, end = self._turns[after - 1][1], self._turns[after][1]
                if b'"tool_result"' not in start and b'"tool_result"' in end:
                    return start
        return None

    def _first_mention(self, path: str) -> bytes | None:
        """The first call or result with the file's name in it."""
        name = json.dumps(os.path.basename(path), ensure_ascii=False)[1:-1].encode(errors="replace")
        whole = re.compile(re.escape(name) + rb"(?![\w-]|\.\w)")
        return next((line for _, line in self._turns if whole.search(line)), None)


def _time(line: bytes) -> float:
    stamps = _STAMP.findall(line)
    try:
        return datetime.fromisoformat(stamps[-1].decode()).timestamp()
    except (IndexError, ValueError):
        return 0.0


def _creates(line: bytes, path: str) -> bool:
    """Write only replaces a file that was read first, so as a first mention it creates one."""
    try:
        blocks: Any = json.loads(line)["message"]["content"]
        written = [block["input"]["file_path"] for block in blocks if block.get("name") == "Write"]
        return any(os.path.realpath(name) == os.path.realpath(path) for name in written)
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def _birth_time(path: str) -> float | None:
    """When the file came to be, where the file system records it."""
    if sys.platform != "linux":
        status = os.lstat(path)
        return getattr(status, "st_birthtime", status.st_ctime)  # ctime is the birth time on Windows
    import ctypes
    import struct

    # Python has no statx(2). Its result starts with a mask of the fields set, and has btime at byte 80.
    at_cwd, no_follow, btime = -100, 0x100, 0x800
    statx = getattr(ctypes.CDLL(None), "statx", None)
    result = ctypes.create_string_buffer(256)
    if statx is None or statx(at_cwd, os.fsencode(path), no_follow, btime, result):
        return None
    (mask,), (seconds, nanoseconds) = struct.unpack_from("I", result), struct.unpack_from("qI", result, 80)
    return float(seconds + nanoseconds / 1e9) if mask & btime else None
