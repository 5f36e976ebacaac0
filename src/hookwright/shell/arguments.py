"""Expanded words, in which what cannot be known stays apart from what can."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from hookwright.shell.errors import MAX_STEPS, LimitError

if TYPE_CHECKING:
    from hookwright.shell.command import Command

    Origin = Literal["unset", "variable", "output", "input", "number", "process"]


class Unknown:
    """A stretch of an argument that only running the line would tell.

    | `kind`     | Stands for                                                  | `commands`        |
    | ---------- | ----------------------------------------------------------- | ----------------- |
    | `unset`    | `name`, which nothing sets: bash would put nothing here     |                   |
    | `variable` | `name`, whose value is out of sight (remote, after `source`) |                   |
    | `output`   | what a substitution prints                                  | those inside it   |
    | `input`    | an item handed over by `xargs`, `find -exec` or `read`      | those that feed it |
    | `number`   | arithmetic, `$$`, `$?`, `$RANDOM`                           |                   |
    | `process`  | the `/dev/fd` path of `<(...)` or `>(...)`                  | those inside it   |

    `text` is how it is shown, such as `$DIR` or `$(mktemp -d)`.
    """

    __slots__ = ("commands", "kind", "name", "text")

    def __init__(self, kind: Origin, text: str, name: str = "", commands: Sequence[Command] = ()) -> None:
        self.kind = kind
        self.text = text
        self.name = name
        self.commands = commands

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Unknown({self.kind!r}, {self.text!r})"


class Argument(str):
    """An expanded word. It is a string, in which an unknown part reads as it was written.

    `pattern` is set where the word holds an unquoted `*`, `?`, `[...]` or extglob. It is in bash's
    syntax, with quoted characters behind a backslash and `*` for each unknown part.
    """

    known = True
    pattern: str | None = None
    _parts: tuple[str | Unknown, ...] = ()

    @classmethod
    def of(cls, parts: Iterable[str | Unknown]) -> Argument:
        """Join text, other arguments and unknown parts."""
        merged: list[str | Unknown] = []
        text: list[str] = []
        for part in parts:
            for piece in part.parts if isinstance(part, Argument) else (part,):
                if isinstance(piece, str):
                    text.append(piece)
                else:
                    merged += ("".join(text), piece)
                    text = []
        if not merged:
            return cls("".join(text))
        merged.append("".join(text))
        argument = cls("".join(map(str, merged)))
        argument.known = False
        argument._parts = tuple(part for part in merged if part)
        return argument

    @property
    def parts(self) -> tuple[str | Unknown, ...]:
        """Stretches of known text and unknown parts, in order."""
        return self._parts or (str(self),)

    @property
    def unknowns(self) -> list[Unknown]:
        """The unknown parts alone."""
        return [part for part in self._parts if isinstance(part, Unknown)]

    @property
    def vanishes(self) -> bool:
        """Whether it is empty, or made only of unset variables."""
        return all(not part if isinstance(part, str) else part.kind == "unset" for part in self.parts)

    @property
    def temporary(self) -> bool:
        """Whether this is a path made by `mktemp`, or one below it."""
        first, *rest = self.parts
        if isinstance(first, str) or first.kind != "output":
            return False
        climbs = any(isinstance(part, str) and ".." in part.split("/") for part in rest)
        return {command.program for command in first.commands} == {"mktemp"} and not climbs

    def after(self, length: int) -> Argument:
        """All but the first `length` characters, unknown parts kept: the value in `of=$DISK`."""
        kept: list[str | Unknown] = []
        for part in self.parts:
            if length < len(str(part)):
                kept.append(part[max(length, 0) :] if isinstance(part, str) else part)
            length -= len(str(part))
        return Argument.of(kept)


def unknown(kind: Origin, text: str, name: str = "", commands: Sequence[Command] = ()) -> Argument:
    """An argument of which nothing is known."""
    return Argument.of((Unknown(kind, text, name, commands),))


def joined(arguments: Iterable[str | Unknown], separator: str | Unknown) -> Argument:
    """`separator.join(arguments)`, unknown parts kept."""
    return Argument.of([part for argument in arguments for part in (separator, argument)][1:])


def split(argument: Argument, separator: str | None = None) -> list[Argument]:
    """The pieces between separators, or between blanks, that are not empty. Unknown parts stay whole."""
    pieces: list[list[str | Unknown]] = [[]]
    for part in argument.parts:
        if isinstance(part, str):
            first, *others = part.split(separator) if separator else re.split(r"[ \t\n]+", part)
            if len(others) > MAX_STEPS:
                raise LimitError(f"the command's input has more than {MAX_STEPS:,} items")
            pieces[-1].append(first)
            pieces += [[other] for other in others]
        else:
            pieces[-1].append(part)
    return [piece for piece in map(Argument.of, pieces) if piece]


def escape_pattern(text: str) -> str:
    """`text` as a bash pattern that matches only itself."""
    for special in "\\*?[(":
        text = text.replace(special, "\\" + special)
    return text


def as_pattern(argument: Argument) -> str:
    """A bash pattern for all that `argument` may stand for."""
    if argument.pattern is not None:
        return argument.pattern
    return "".join(escape_pattern(part) if isinstance(part, str) else "*" for part in argument.parts)
