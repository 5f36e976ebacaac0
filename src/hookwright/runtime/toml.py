"""Reads hookwright's TOML files, and says on which line something is wrong with one."""

import os
import re
import stat
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, get_type_hints

from hookwright.protocol.spelling import suggest

MAX_BYTES = 1_000_000


class Problem(NamedTuple):
    """A fault in a file. `table` is the one it is in, or "" if it concerns the whole file."""

    path: str
    line: int
    message: str
    fix: str
    table: str = ""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}; {self.fix}"


class TomlError(ValueError):
    """The file cannot be used at all."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(str(problem))
        self.problem = problem


class Table(NamedTuple):
    """The top of a file, a `[table]`, or one of several `[[table]]`s."""

    path: str
    text: str
    data: Mapping[str, Any]
    name: str = ""
    number: int = 0

    def line(self, key: str = "") -> int:
        """The line of one of the table's keys, or else of its header."""
        start = 0
        if self.name:
            headers = list(re.finditer(_line_naming(self.name, header=True), self.text))
            start = headers[self.number].start() if self.number < len(headers) else 0
        found = re.compile(_line_naming(key, header=False)).search(self.text, start) if key else None
        return self.text.count("\n", 0, found.start() if found else start) + 1

    def problem(self, key: str, message: str, fix: str) -> Problem:
        return Problem(self.path, self.line(key), message, fix, self.name)

    def table(self, name: str, problems: list[Problem]) -> "Table":
        """The `[name]` inside this one."""
        data = self.data.get(name, {})
        if not isinstance(data, dict):
            fix = f"write [{name}] on a line, and its keys below"
            problems.append(self.problem(name, f"{name} is not a table", fix)._replace(table=name))
            data = {}
        return self._replace(data=data, name=name)

    def tables(self, name: str, problems: list[Problem]) -> list["Table"]:
        """Each `[[name]]` inside this one."""
        items = self.data.get(name, [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            problems.append(self.problem(name, f"{name} is not a list of tables", f"write [[{name}]]"))
            return []
        return [self._replace(data=item, name=name, number=number) for number, item in enumerate(items)]

    def unknown_keys(self, known: Collection[str]) -> list[Problem]:
        where = f" in [{self.name}]" if self.name else ""
        return [
            self.problem(key, f'unknown key "{key}"{where}', suggest(key, known))
            for key in self.data
            if key not in known
        ]

    def values(self, shape: type, problems: list[Problem], also: Collection[str] = ()) -> dict[str, Any]:
        """The keys that fit the fields of the NamedTuple `shape`. The others are added to `problems`."""
        if not self.data.keys() - also:
            return {}
        import msgspec

        types = _types(shape)
        problems += self.unknown_keys([*types, *also])
        values = {}
        for key in filter(types.__contains__, self.data):
            try:
                values[key] = msgspec.convert(self.data[key], types[key])
            except msgspec.ValidationError as error:
                cause = str(error).replace("`", "").replace(" - at $", f" at {key}")
                problems.append(self.problem(key, f"{key} has a wrong value ({cause})", "correct it"))
        return values


def read_toml(path: str) -> Table | None:
    """The top table of a file, or None if there is no such file. Raises `TomlError`."""
    try:
        info = os.stat(path)
        if not stat.S_ISREG(info.st_mode) or info.st_size > MAX_BYTES:
            raise TomlError(Problem(path, 1, "it is not a plain file of at most 1 MB", "replace it"))
        with open(path, "rb") as file:
            return parse_toml(path, file.read().decode("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except UnicodeError:
        raise TomlError(Problem(path, 1, "it is not UTF-8 text", "save it as UTF-8")) from None
    except OSError as error:
        raise TomlError(Problem(path, 1, f"it cannot be read ({error.strerror})", "check it")) from None


@lru_cache(maxsize=16)
def parse_toml(path: str, text: str) -> Table:
    """The top table of a text. Raises `TomlError`."""
    import tomllib

    try:
        return Table(path, text, tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(text.splitlines())
        raise TomlError(Problem(path, line, f"invalid TOML ({cause})", "correct that line")) from None


@lru_cache
def _types(shape: type) -> dict[str, Any]:
    return get_type_hints(shape)


def _line_naming(name: str, *, header: bool) -> str:
    opening = r"\[+" if header else r"\[*"
    return rf"""(?m)^[ \t]*{opening}[ \t]*["']?{re.escape(name)}["']?[ \t]*[\]=.]"""
