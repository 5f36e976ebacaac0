"""Small files in which hooks remember things between calls, safe when many calls run at once."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

from hookwright.protocol.files import replace_file

_POLL = 0.02


def load(path: str) -> dict[str, Any]:
    """What `save` stored. A file that is missing or damaged is empty: this is scratch state."""
    try:
        with open(path, "rb") as file:
            value = json.load(file)
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def save(path: str, **fields: Any) -> None:
    """Replace what is stored at `path`."""
    replace_file(path, json.dumps(fields).encode(), mode=0o600, sync=False)


@contextlib.contextmanager
def locked(path: str, patience: float) -> Iterator[None]:
    """Hold the lock called `path`, which a holder's death frees. `TimeoutError` after `patience` seconds."""
    deadline = time.monotonic() + patience
    with open(f"{path}.lock", "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        while not _try_lock(file.fileno()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{path}.lock was held for over {patience:g} s")
            time.sleep(_POLL)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


class Journal:
    """Records that any call may add without a lock, and that each reader gets once."""

    def __init__(self, path: str) -> None:
        self.path = path

    def add(self, records: Iterable[Any]) -> None:
        """Append in one write, so that concurrent records do not mix."""
        if data := "".join(json.dumps(record) + "\n" for record in records).encode():
            with open(self.path, "ab", buffering=0) as file:
                file.write(data)

    def has_news(self, reader: str) -> bool:
        """Whether `take` would give `reader` anything."""
        return os.path.exists(self.path) and os.path.getsize(self.path) > self._offset(reader)

    def take(self, reader: str) -> list[Any]:
        """The records added since `reader` last took any."""
        if not self.has_news(reader):
            return []
        with locked(self.path, patience=10), open(self.path, "rb") as file:
            offset = file.seek(self._offset(reader))
            *lines, _unfinished = file.read().split(b"\n")
            save(f"{self.path}.{reader}", offset=offset + sum(len(line) + 1 for line in lines))
        records = []
        for line in lines:
            with contextlib.suppress(ValueError):  # A full disk can cut a record short.
                records.append(json.loads(line))
        return records

    def _offset(self, reader: str) -> int:
        return int(load(f"{self.path}.{reader}").get("offset", 0))
