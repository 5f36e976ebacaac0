"""A session's record of files, kept as a journal because calls run side by side and appending is quick."""

import contextlib
import json
import os
from typing import Any

from hookwright.system.files import replace_file

_SPARE_ENTRIES = 50


class Journal:
    """Holds the latest values for each path."""

    def __init__(self, file: str) -> None:
        self._file = file

    def put(self, path: str, *values: object) -> None:
        with open(self._file, "ab", buffering=0) as file:
            file.write(_entry(path, *values))

    def remove(self, path: str) -> None:
        self.put(path)

    def update(self, other: "Journal") -> None:
        for path, values in other.load().items():
            self.put(path, *values)

    def clear(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._file)

    def load(self, *, shrink: bool = False) -> dict[str, list[Any]]:
        """Pass `shrink` only while nothing else can write."""
        try:
            with open(self._file, "rb") as file:
                entries = json.loads(b"[%b]" % file.read()[:-1])
        except FileNotFoundError:
            return {}
        except ValueError:  # A full disk has cut a write short. This is reported once.
            self.clear()
            raise
        latest = {path: values for path, *values in entries}
        present = {path: values for path, values in latest.items() if values}
        if shrink and len(entries) > len(present) + _SPARE_ENTRIES:
            kept = b"".join(_entry(path, *values) for path, values in present.items())
            replace_file(self._file, kept, sync=False)
        return present


def _entry(*values: object) -> bytes:
    return f"{json.dumps(values)},".encode()
