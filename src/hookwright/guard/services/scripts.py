"""The text that a client is given to run: in arguments, on standard input and in files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hookwright.shell import Argument, Command

if TYPE_CHECKING:
    from hookwright.guard.scene import Scene

# A dump drops each table before it fills it, so its start tells enough.
READ_LIMIT = 256 * 1024
_OUTPUT_OPTIONS = ("-o", "--output", "--result-file", "--log-file", ".output", ".once")


def given_text(command: Command) -> Iterator[str]:
    """Each argument without its option, and standard input, as far as the line spells them out."""
    for argument in command.args:
        if argument.startswith("--") and argument[2:3].isalpha():
            yield argument.partition("=")[2]
        elif argument.startswith("-") and argument[1:2].isalpha():
            yield argument[2:]
        else:
            yield argument
    if command.stdin is not None:
        yield command.stdin


def given_files(command: Command, scene: Scene, endings: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """The name and text of each file that the command is told to run, or has piped into it."""
    paths = [redirect.path for redirect in command.redirects if redirect.reads and not redirect.remote]
    for feeder in command.upstream:
        if feeder.program == "cat" and not feeder.remote:
            paths += map(feeder.path, feeder.operands())
    if not command.remote:
        # The file may follow an option or a word of the client's own: --file=a.sql, .read a.sql, @a.sql.
        words = " ".join((*command.args, command.stdin or "")).replace("=", " ").replace(";", " ").split()
        for before, word in zip(("", *words), words, strict=False):
            if word.endswith(endings) and before not in _OUTPUT_OPTIONS:
                paths.append(command.path(word.removeprefix("@")))
    for path in paths:
        if text := read_text(path, scene):
            yield scene.show(path), text


def read_text(path: Argument, scene: Scene) -> str:
    """The start of a file as it will be when the command runs; nothing if there is no such file."""
    if path in scene.written:
        return scene.written[path]
    if not path.known or not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(READ_LIMIT)
    except OSError:
        return ""  # The client, run by the same user, cannot read it either.
