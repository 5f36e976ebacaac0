"""What a reader knows of a value: a constant, a part of the payload, one of several, or only its origin.

Constants are plain Python values. Text stays a `str` even when parts of it are unknown: each such
part is one private-use character that stands for a symbol. So text can be joined, searched and handed
to another language's parser, and `sh -c "ruff $path"` still knows which word is the edited path.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Flag, auto
from typing import TypeAlias

MAX_OPTIONS = 64
MAX_TEXT = 200_000
BASE_STEPS = 10_000
STEPS_PER_CHARACTER = 5
GAP = "…"
"""How an unknown part is shown, and the key of an object that has further, unknown keys."""

_FIRST_HOLE, _LAST_HOLE = 0xF0000, 0x10FFFD
HOLE = re.compile(f"[{chr(_FIRST_HOLE)}-{chr(_LAST_HOLE)}]")
_CONVERSATION_FIELDS = (
    "prompt", "tool_input", "tool_response", "tool_calls", "transcript_path", "agent_transcript_path",
    "last_assistant_message", "compact_summary", "delta",
)  # fmt: skip
_PATH_FIELDS = (("tool_input", "file_path"), ("tool_input", "notebook_path"), ("tool_response", "filePath"))


class LimitReachedError(Exception):
    """The code is too large or too tangled to follow to its end."""


class Origin(Flag):
    """Where a value came from. Whatever is computed from a value inherits its origins."""

    NONE = 0
    PAYLOAD = auto()
    CONVERSATION = auto()  # prompts, tool calls and the transcript
    ENVIRONMENT = auto()
    SECRET = auto()
    DOWNLOAD = auto()
    DECODED = auto()
    CHECK = auto()  # a test, lint or build run
    REPOSITORY = auto()  # what git says of the branch or the changes


GROUNDS = Origin.PAYLOAD | Origin.CHECK | Origin.REPOSITORY
"""The origins that a hook bases decisions on. A value picked by a test of these inherits them."""


class Symbol:
    """A value that is not a constant. As it stands, nothing is known of it but its origins."""

    def __init__(self, origins: Origin = Origin.NONE, label: str = GAP) -> None:
        self.origins = origins
        self.label = label


Value: TypeAlias = "str | int | float | list[Value] | dict[str, Value] | Symbol | None"
UNKNOWN = Symbol()


class Field(Symbol):
    """A part of the payload, parsed or as text. The empty path is the whole of it."""

    def __init__(self, path: tuple[str, ...]) -> None:
        private = not path or path[0] in _CONVERSATION_FIELDS
        super().__init__(Origin.PAYLOAD | Origin.CONVERSATION if private else Origin.PAYLOAD)
        self.path = path

    @property
    def is_file_path(self) -> bool:
        """Whether this is the absolute path of the file that a tool works on, or the start of it."""
        return self.path in _PATH_FIELDS


class PathEnd(Symbol):
    """The tool's file path without some of its start. It is relative, but may hold a space."""


PAYLOAD = Field(())


class Choice(Symbol):
    """One of several values."""

    def __init__(self, options: list[Value], origins: Origin) -> None:
        super().__init__(origins)
        self.options = options


class Encoded(Symbol):
    """A value written as JSON."""

    def __init__(self, value: Value, origins: Origin) -> None:
        super().__init__(origins)
        self.value = value


class Regex(Symbol):
    """A compiled regular expression."""

    def __init__(self, source: Value) -> None:
        super().__init__()
        self.source = source


def is_known(value: Value) -> bool:
    """Whether the value is a constant with no unknown part."""
    if isinstance(value, str):
        return value.isascii() or not HOLE.search(value)
    return value is None or isinstance(value, int | float)


class Symbols:
    """The symbols that stand inside the texts of one reading."""

    def __init__(self, max_steps: int) -> None:
        self.steps_taken = 0
        self._max_steps = max_steps
        self._steps_allowed = min(BASE_STEPS, max_steps)
        self._symbols: dict[str, Symbol] = {}
        self._holes: dict[Symbol, str] = {}

    def step(self, count: int = 1) -> None:
        """Count work done, so that no script can keep a reader busy for long."""
        self.steps_taken += count
        if self.steps_taken > self._steps_allowed:
            raise LimitReachedError

    def allow_steps_for(self, code: str) -> None:
        """The work allowed grows with the code that is read, so a short script is never slow."""
        self._steps_allowed = min(self._steps_allowed + STEPS_PER_CHARACTER * len(code), self._max_steps)

    def text(self, value: Value) -> str:
        """The value as text."""
        if isinstance(value, str):
            self.step(len(value) // 1000)
            return value if len(value) <= MAX_TEXT else self.text(self.derived(value))
        if type(value) is int:
            return str(value) if value.bit_length() < 64 else self.text(UNKNOWN)
        symbol = value if isinstance(value, Symbol) else self.derived(value)
        if symbol not in self._holes:
            if _FIRST_HOLE + len(self._holes) > _LAST_HOLE:
                raise LimitReachedError
            hole = self._holes[symbol] = chr(_FIRST_HOLE + len(self._holes))
            self._symbols[hole] = symbol
        return self._holes[symbol]

    def join(self, values: Iterable[Value], separator: str = "") -> str:
        """The values as one text."""
        return self.text(separator.join(map(self.text, values)))

    def value(self, value: Value) -> Value:
        """The symbol that a text consists of, white space aside, or else the value unchanged."""
        return self._symbols.get(value.strip(), value) if isinstance(value, str) else value

    def symbols(self, text: str) -> list[Symbol]:
        """The unknown parts of a text."""
        if text.isascii():
            return []
        holes = HOLE.findall(text)
        self.step(len(text) // 1000 + len(holes) // 20)
        return [self._symbols.get(hole, UNKNOWN) for hole in holes]

    def shown(self, value: Value) -> str:
        """The value for a person to read."""
        return HOLE.sub(lambda hole: self._symbols.get(hole[0], UNKNOWN).label, self.text(value))

    def origins(self, *values: Value) -> Origin:
        """All the origins of the values and of what they hold."""
        self.step(len(values) // 10)
        found, pending, seen = Origin.NONE, list(values), set()
        while pending:
            value = pending.pop()
            if isinstance(value, Symbol):
                found = found if value.origins in (Origin.NONE, found) else found | value.origins
            elif isinstance(value, str):
                pending += self.symbols(value)
            elif isinstance(value, list | dict) and id(value) not in seen:
                seen.add(id(value))
                self.step(len(value) // 20)
                pending += value.values() if isinstance(value, dict) else value
        return found

    def derived(self, *values: Value, also: Origin = Origin.NONE) -> Symbol:
        """Something computed from the values."""
        return Symbol(self.origins(*values) | also)

    def encoded(self, value: Value) -> Value:
        """The value as JSON text. An object of the payload stays what it is."""
        value = self.value(value)
        if isinstance(value, Field) and not value.is_file_path:
            return value
        return Encoded(value, self.origins(value))

    def choice(self, values: Iterable[Value]) -> Value:
        """One of the values."""
        given = [self.value(value) for value in values]
        self.step(len(given) // 20)
        if len(given) == 1:
            return given[0]
        distinct: dict[object, Value] = {}
        for value in given:
            for option in value.options if isinstance(value, Choice) else (value,):
                distinct.setdefault(_identity(option), option)
        options = list(distinct.values())
        if len(options) <= 1:
            return options[0] if options else UNKNOWN
        if PAYLOAD in options:  # what is not a part of it is a fallback for an empty stdin
            options = [option for option in options if isinstance(option, Field)]
        filled = [option for option in options if option]
        if len(filled) == 1 and isinstance(filled[0], Field):
            return filled[0]
        if len(options) > MAX_OPTIONS:
            options[MAX_OPTIONS - 1 :] = [self.derived(*options[MAX_OPTIONS - 1 :])]
        return Choice(options, self.origins(*options))

    def chosen(self, value: Value, about: Origin) -> Value:
        """The value, with the origins of the condition under which it was picked."""
        grounds = about & GROUNDS
        if not grounds or not (isinstance(value, Choice | str) or is_known(value)):
            return value
        return Choice(value.options if isinstance(value, Choice) else [value], self.origins(value) | grounds)

    def options(self, value: Value) -> list[Value]:
        """Each thing that the value may be, with the choices inside a text spelled out."""
        if not isinstance(value, str | Choice) or (isinstance(value, str) and value.isascii()):
            return [value]
        done: list[Value] = []
        pending: list[Value] = [value]
        for _ in range(2 * MAX_OPTIONS):
            if not pending:
                break
            option = self.value(pending.pop())
            if isinstance(option, Choice):
                pending += reversed(option.options)
            elif isinstance(option, str) and (choice := self._first_choice(option)):
                hole = self.text(choice)
                self.step(1 + len(option) // 20)
                pending += [self.text(option.replace(hole, self.text(one))) for one in choice.options[::-1]]
            else:
                done.append(option)
        return [*done, self.derived(*pending)] if pending else done

    def texts(self, value: Value) -> list[str]:
        """Each text that the value may be."""
        return [self.text(option) for option in self.options(value)]

    def _first_choice(self, text: str) -> Choice | None:
        return next((symbol for symbol in self.symbols(text) if isinstance(symbol, Choice)), None)


def _identity(value: Value) -> object:
    if isinstance(value, Field):
        return value.path
    if type(value) is Symbol and value.label == GAP:
        return value.origins
    return id(value) if isinstance(value, Symbol | list | dict) else (type(value), value, None)
