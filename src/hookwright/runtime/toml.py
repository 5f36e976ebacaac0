"""Reads hookwright's TOML files, and says on which line something is wrong with one."""

import os
import re
import stat
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, get_type_hints

from hookwright.protocol.spelling import suggest

MAX_BYTES = 1_000_000
# With more, it is another kind of file, and finding each key's line would take long.
_MOST_UNKNOWN = 20
# How to mend the usual slips, by what tomllib or msgspec says of them.
_FIXES = {
    ("Unescaped '\\'", "Invalid hex value"): "put text that has a backslash in 'single quotes'",
    ("Cannot declare",): "keep one such table, and move the other's keys into it",
    ("Cannot overwrite", "Duplicate inline"): "write that key or table only once",
    ("Invalid value",): 'put text in "quotes", and write true and false in lower case',
    ("Expected '='",): "write key = value",
    ("Unclosed array",): "put a comma after each item, and ] after the last",
    ("Expected array, got",): "write a list, as in [..., ...]",
    ("Expected bool, got str", "Expected int, got str", "Expected float, got str"): "write it unquoted",
    ("Expected str, got object",): 'put a name that has a dot in quotes, as in "app.json"',
}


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
        headers = _headers(self.text, self.name) if self.name else []
        start = headers[self.number] if self.number < len(headers) else 0
        # The key may also end a header, or a dotted key such as `guard.enabled`.
        naming = rf"(?m)^[ \t]*\[*(?:{_spelled(self.name)}\.)?{_spelled(key)}[\]=.]"
        found = re.compile(naming).search(self.text, start) if key else None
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
        unknown = [key for key in self.data if key not in known][:_MOST_UNKNOWN]
        return [self.problem(key, f'unknown key "{key}"{where}', suggest(key, known)) for key in unknown]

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
                problems.append(self.problem(key, f"{key} has a wrong value ({cause})", _fix(cause)))
        return values


def read_toml(path: str) -> Table | None:
    """The top table of a file, or None if there is no such file. Raises `TomlError`."""
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode) and not os.path.isfile(path):
            cause = "it is not a file, or is a link that leads nowhere"
            raise TomlError(Problem(path, 1, cause, "replace it"))
        with open(path, "rb") as file:
            return decode_toml(path, file.read(MAX_BYTES + 1))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise TomlError(Problem(path, 1, f"it cannot be read ({error.strerror})", "check it")) from None


def decode_toml(path: str, data: bytes) -> Table:
    """The top table of a file with this content. Raises `TomlError`."""
    if len(data) > MAX_BYTES:
        raise TomlError(Problem(path, 1, f"it is larger than {MAX_BYTES // 10**6} MB", "shorten it"))
    try:
        return parse_toml(path, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TomlError(Problem(path, line, "it is not UTF-8 text", "save it as UTF-8")) from None


@lru_cache(maxsize=16)
def parse_toml(path: str, text: str) -> Table:
    """The top table of a text. Raises `TomlError`."""
    import tomllib

    try:
        return Table(path, text, tomllib.loads(text))
    except (ValueError, RecursionError) as error:  # a number too long for Python is a plain ValueError
        raise TomlError(_syntax_problem(path, text, str(error))) from None


def _syntax_problem(path: str, text: str, error: str) -> Problem:
    import unicodedata

    cause, _, place = error.partition(" (at ")
    line, fix = len(text.splitlines()), _fix(cause)
    if found := re.match(r"line (\d+), column (\d+)", place):
        line, column = map(int, found.groups())
        # Text that was pasted from a page or a chat has characters which only look right.
        character = text.split("\n")[line - 1][column - 1 : column]
        if character == "\r":
            fix = "save it with LF or CRLF line endings"
        elif not (character.isascii() or character.isalnum()):
            name = unicodedata.name(character, "character").lower()
            fix = f"retype the {name} in column {column} as plain ASCII"
    return Problem(path, line, f"invalid TOML ({cause})", fix)


def _fix(cause: str) -> str:
    return next((fix for starts, fix in _FIXES.items() if cause.startswith(starts)), "correct that line")


@lru_cache
def _types(shape: type) -> dict[str, Any]:
    return get_type_hints(shape)


@lru_cache(maxsize=4)
def _headers(text: str, name: str) -> list[int]:
    """Where each `[name]` or `[[name]]` starts. A `[name.part]` starts no new one."""
    return [found.start() for found in re.finditer(rf"(?m)^[ \t]*\[+{_spelled(name)}\]", text)]


def _spelled(name: str) -> str:
    return rf"""[ \t]*["']?{re.escape(name)}["']?[ \t]*"""
