"""Finds Claude Code's transcripts and reads them row by row, in flat memory.

Their format is not documented and changes with the client, so whatever has another shape is passed over.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from glob import glob
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from hookwright.protocol.events import Json
from hookwright.system.folders import config_folder
from hookwright.system.paths import is_within
from hookwright.system.resident import before_slow_work

MAX_LINE = 32_000_000
MAX_NAME = 200  # the client cuts a longer folder name here and adds a hash
_MAX_SESSION = 100_000_000
_SHORT_SESSION = 500_000  # bytes that the server reads itself
_BUFFER = 1 << 20


def folder_name(project: str) -> str:
    """The name of the folder that holds a project's transcripts, before it is cut."""
    return re.sub(r"[^A-Za-z0-9]", "-", project)


def of_project(project: os.PathLike[str] | None) -> list[str]:
    """The transcripts of sessions started in or below `project`, or with None of all sessions."""
    projects = os.path.join(config_folder(), "projects")
    if project is None:
        return _below(projects)
    root = os.fspath(project)
    sessions = _below(projects, f"{folder_name(root)[:MAX_NAME]}*")
    return at(session for session in sessions if _belongs(session, root))


def _belongs(session: str, project: str) -> bool:
    """`shop-web` may be the name of shop/web, of shop_web or of shop-web, so the transcript has to say."""
    folders = (text(row, "cwd") for row in islice(Reader().rows(session), 50))
    start, name = next(filter(None, folders), ""), folder_name(project)
    was_moved_here = os.path.basename(os.path.dirname(session)) == name and folder_name(start) != name
    return is_within(start, project) or was_moved_here


def at(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """The given transcripts and those in the given folders, each with its subagents'."""
    found: list[str] = []
    for path in map(os.path.abspath, paths):
        if os.path.isdir(path):
            found += _below(path)
        else:
            found += [path, *_below(os.path.join(os.path.splitext(path)[0], "subagents"))]
    return list(dict.fromkeys(found))


def _below(folder: str, inner: str = "**") -> list[str]:
    names = glob(f"{inner}/*.jsonl", root_dir=folder, recursive=True, include_hidden=True)
    return sorted(filter(os.path.isfile, (os.path.join(folder, name) for name in names)))


def session_file(transcript: str) -> str:
    """The transcript of the conversation that this one belongs to, which hooks are told of."""
    session, is_a_subagents, _ = transcript.rpartition(f"{os.sep}subagents{os.sep}")
    return f"{session}.jsonl" if is_a_subagents else transcript


def part(value: object, *keys: str) -> Any:
    """What is under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(row: Json, *keys: str) -> str:
    """The text under these keys, or an empty one."""
    value = part(row, *keys)
    return value if isinstance(value, str) else ""


def tool_uses(row: Json | None) -> Iterator[Json]:
    """The blocks in which the model calls a tool."""
    # Some clients put a subagent's messages into its parent's progress rows.
    message = part(row, "data", "message") if part(row, "type") == "progress" else row
    content = part(message, "message", "content") if part(message, "type") == "assistant" else None
    for block in content if isinstance(content, list) else ():
        if part(block, "type") == "tool_use" and text(block, "name") and isinstance(block.get("input"), dict):
            yield block


def last_turns(transcript: str, size: int) -> list[Json]:
    """The user's and the model's rows among the file's last `size` bytes."""
    if not os.path.isfile(transcript):
        return []
    with open(transcript, "rb") as file:
        file.seek(max(0, os.path.getsize(transcript) - size))
        rows = filter(None, map(_parsed, file))
        return [
            row
            for row in rows
            if row.get("type") in ("user", "assistant") and part(row, "message", "content")
        ]


class Reader:
    """Counts what it cannot read, and tells `advance` of each stretch of bytes that it has passed."""

    def __init__(self, advance: Callable[[int], object] = lambda size: None) -> None:
        self.damaged = 0
        self.first_damage = ""  # as FILE:LINE
        self.unreadable: list[str] = []
        self._advance = advance

    def rows(self, transcript: str, containing: bytes = b"") -> Iterator[Json]:
        """Each line that is a JSON object. Lines without `containing` are not even looked at."""
        damaged_before, has_rows = self.damaged, False
        try:
            with open(transcript, "rb", buffering=_BUFFER) as file:
                for number, line in enumerate(self._lines(file), 1):
                    if containing not in line or line.isspace():
                        continue
                    if (row := _parsed(line)) is None:
                        self.damaged += 1
                        self.first_damage = self.first_damage or f"{transcript}:{number}"
                    else:
                        has_rows = True
                        yield row
        except OSError as error:
            self.unreadable.append(f"{transcript}: {error.strerror}")
        # A single line may be that of a session which was cut off at its start.
        if not has_rows and self.damaged - damaged_before > 1:
            self.unreadable.append(f"{transcript}: a transcript is UTF-8, with a JSON object on each line")

    def _lines(self, file: BinaryIO) -> Iterator[bytes]:
        """Each line, or nothing in place of one that is too long."""
        is_rest = False
        while piece := file.readline(MAX_LINE):
            self._advance(len(piece))
            is_cut = len(piece) == MAX_LINE and not piece.endswith(b"\n")
            if not is_rest:
                yield b"" if is_cut else piece
            is_rest = is_cut


def _parsed(line: bytes) -> Json | None:
    try:
        # Given bytes, `json` would guess an encoding for each line.
        row = json.loads(line.decode(errors="surrogatepass").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


class ToolCall(NamedTuple):
    """A tool call that has ended."""

    tool: str
    input: Any
    failed: bool


def finished_calls(transcript: str) -> list[ToolCall]:
    """The calls of a conversation and its subagents, or none if it is too large or cannot be read."""
    started: dict[str, Json] = {}
    calls = []
    for line in _session_lines(transcript):  # most lines are long results, which need no parsing
        if answered := re.search(rb'"tool_use_id": ?"([^"]+)"', line):
            if block := started.pop(answered[1].decode(errors="replace"), None):
                failed = re.search(rb'"is_error": ?true', line) is not None
                calls.append(ToolCall(block["name"], block["input"], failed))
        elif b'"tool_use"' in line:
            started |= {text(block, "id"): block for block in tool_uses(_parsed(line))}
    return calls


def _session_lines(transcript: str) -> list[bytes]:
    paths = [path for path in at([transcript]) if path.endswith(".jsonl") and os.path.isfile(path)]
    lines: list[bytes] = []
    try:
        size = sum(map(os.path.getsize, paths))
        if size > _SHORT_SESSION:
            before_slow_work()
        if size <= _MAX_SESSION:
            for path in paths:
                with open(path, "rb") as file:
                    lines += file
    except OSError:
        return []
    return lines
