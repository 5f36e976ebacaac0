"""Finds Claude Code's transcripts and reads them row by row, in flat memory.

Their format is not documented and changes with the client, so whatever has another shape is passed over.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from hookwright.protocol.events import Json
from hookwright.protocol.folders import config_folder

Item = TypeVar("Item")

MAX_LINE = 32_000_000
# The client cuts a longer folder name here and adds a hash.
_MAX_NAME = 200
_BUFFER = 1 << 20


def of_project(project: Path | None) -> list[Path]:
    """The transcripts of sessions started in or below `project`, or with None of all sessions."""
    projects = Path(config_folder(), "projects")
    if project is None:
        return at([projects]) if projects.is_dir() else []
    name = re.sub(r"[^A-Za-z0-9]", "-", str(project))
    # `shop-web` may be the name of shop/web or of a neighbour, so the transcript itself has to say.
    sessions = (file for folder in projects.glob(f"{name[:_MAX_NAME]}*") for file in folder.glob("*.jsonl"))
    own = (
        file
        for file in sessions
        if file.parent.name == name or Path(starting_folder(file) or "").is_relative_to(project)
    )
    return at([*own, *filter(Path.is_dir, [projects / name])])


def at(paths: Iterable[Path]) -> list[Path]:
    """The given transcripts and those in the given folders, each with its subagents'."""
    found: list[Path] = []
    for path in paths:
        folder = path if path.is_dir() else path.with_suffix("") / "subagents"
        found += [] if path.is_dir() else [path]
        found += sorted(filter(Path.is_file, folder.rglob("*.jsonl")))
    return list(dict.fromkeys(file.absolute() for file in found))


def session_file(transcript: Path) -> Path:
    """The transcript of the conversation that this one belongs to, which hooks are told of."""
    subagents = next((folder for folder in transcript.parents if folder.name == "subagents"), None)
    return subagents.parent.with_name(f"{subagents.parent.name}.jsonl") if subagents else transcript


def starting_folder(transcript: Path) -> str | None:
    """Where the session began, if its first rows say."""
    folders = (row.get("cwd") for row in islice(Reader().rows(transcript), 50))
    return next((folder for folder in folders if isinstance(folder, str)), None)


def part(value: object, *keys: str) -> Any:
    """What is under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


class Reader:
    """Counts what it cannot read, and tells `advance` of each stretch of bytes that it has passed."""

    def __init__(self, advance: Callable[[int], object] = lambda size: None) -> None:
        self.damaged = 0
        self.unreadable: list[str] = []
        self._advance = advance

    def rows(self, transcript: Path, containing: bytes = b"") -> Iterator[Json]:
        """Each line that is a JSON object. Lines without `containing` are not even looked at."""
        try:
            with open(transcript, "rb", buffering=_BUFFER) as file:
                for line in self._lines(file):
                    if containing in line and not line.isspace() and (row := self._parsed(line)):
                        yield row
        except OSError as error:
            self.unreadable.append(f"{transcript}: {error.strerror}")

    def _lines(self, file: BinaryIO) -> Iterator[bytes]:
        too_long = False
        while line := file.readline(MAX_LINE):
            self._advance(len(line))
            is_cut = len(line) == MAX_LINE and not line.endswith(b"\n")
            if not (too_long or is_cut):
                yield line
            self.damaged += is_cut and not too_long
            too_long = is_cut

    def _parsed(self, line: bytes) -> Json | None:
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        self.damaged += not isinstance(row, dict)
        return row if isinstance(row, dict) else None


def first_of_each(items: Iterable[Item], key: Callable[[Item], object]) -> Iterator[Item]:
    """The items without repeats, as a resumed or forked session copies rows. A key of None is always new."""
    # A nameless database holds a few megabytes in memory and the rest in a file that is already unlinked.
    with closing(sqlite3.connect("")) as seen:
        seen.executescript("PRAGMA journal_mode = OFF; CREATE TABLE seen (key PRIMARY KEY) WITHOUT ROWID")
        for item in items:
            if (value := key(item)) is not None:
                digest = hashlib.blake2b(ascii(value).encode(), digest_size=12).digest()
                if not seen.execute("INSERT OR IGNORE INTO seen VALUES (?)", (digest,)).rowcount:
                    continue
            yield item
