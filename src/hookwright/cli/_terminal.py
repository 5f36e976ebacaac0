"""Text that fits the terminal. In a pipe, where a line may be searched, only COLUMNS sets a width."""

import os
import shutil
import sys
import textwrap
from typing import Any

import click

from hookwright.cli._shared import one_line, printable

_COLOURS = {
    "red": ("deny", "denied", "block", "blocked", "halt"),
    "yellow": ("ask", "asked", "error", "failed"),
    "green": ("pass",),
}
VERDICT_COLOURS = {word: colour for colour, words in _COLOURS.items() for word in words}
_NARROWEST = 60


def width() -> int:
    """The terminal's columns, or 80 without one."""
    return max(shutil.get_terminal_size().columns, _NARROWEST)


def wrapped(text: str, indent: int = 0, *, after: int | None = None) -> str:
    """Someone else's text, to be printed `after` so many columns, with further lines at `indent`."""
    text = printable(text)
    if not _has_width():
        return text
    first, rest = " " * (indent if after is None else after), " " * indent
    # A path or an option stays in one piece, so that it can be copied.
    wrapper = textwrap.TextWrapper(width(), first, rest, break_long_words=False, break_on_hyphens=False)
    lines = []
    for line in text.split("\n"):
        lines.append(wrapper.fill(line))
        wrapper.initial_indent = rest
    return "\n".join(lines).removeprefix(first)


def say(text: str, mark: str = "", **style: Any) -> None:
    """Print a paragraph, hanging from `mark`, which may have a style of its own."""
    body = wrapped(text, len(click.unstyle(mark)))
    click.echo(mark + (click.style(body, **style) if style else body))


def note(text: str) -> None:
    """Print a faint remark."""
    say(one_line(text), dim=True)


def fitted(text: str, columns: int) -> str:
    """Someone else's text on one line of at most this many columns. A cut is marked."""
    text = one_line(text.strip()).replace("\t", " ")
    return text if len(text) <= columns else text[: columns - 3] + "..."


def last_column(text: str, indent: int) -> str:
    """Someone else's text, cut to the rest of the line."""
    return fitted(text, width() - indent if _has_width() else sys.maxsize)


def _has_width() -> bool:
    return sys.stdout.isatty() or "COLUMNS" in os.environ
