"""Columns that fit the terminal."""

import os
import shutil
import sys
import textwrap
from collections.abc import Sequence

import click

from hookwright.cli._findings import one_line

COLOURS = {"deny": "red", "denied": "red", "blocked": "red", "block": "red", "halt": "red"}
COLOURS |= dict.fromkeys(("ask", "asked", "error", "failed"), "yellow")
_BAR = 10


def width() -> int:
    """The terminal's columns, or 80 without one."""
    return max(shutil.get_terminal_size().columns, 60)


def echo(text: str = "") -> None:
    """Print, with styles only on a terminal and without NO_COLOR."""
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def fitted(text: str, columns: int) -> str:
    """Someone else's text on one line of at most this many columns. A cut is marked."""
    text = one_line(text.strip()).replace("\t", " ")
    return text if len(text) <= columns else text[: columns - 3] + "..."


def last_column(text: str, indent: int) -> str:
    """Cut to the rest of the line on a terminal, and left whole in a pipe, where it may be searched."""
    return fitted(text, width() - indent if sys.stdout.isatty() else sys.maxsize)


def note(text: str) -> None:
    """A remark, wrapped."""
    echo(click.style(textwrap.fill(one_line(text), width() - 1, break_on_hyphens=False), dim=True))


def bar(value: float, most: float) -> str:
    """A bar that is full at `most`."""
    block = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
    return block * round(_BAR * value / most) if most else ""


def table(heads: Sequence[str], rows: Sequence[Sequence[str]], *, bars: bool = False) -> None:
    """A name, then figures, then with `bars` a bar. Long names are cut so that the figures fit."""
    figures = range(1, len(heads) - bars)
    widths = [max(len(row[column]) for row in (heads, *rows)) for column in range(len(heads))]
    names = min(widths[0], width() - sum(widths[1:]) - 2 * len(heads))
    for row in (heads, *rows):
        indent = " " * (len(row[0]) - len(row[0].lstrip()))
        cells = [(indent + fitted(row[0], names - len(indent))).ljust(names)]
        cells += [row[column].rjust(widths[column]) for column in figures]
        echo(click.style("  ".join([*cells, row[-1] if bars else ""]).rstrip(), bold=row is heads or None))


def span(milliseconds: float) -> str:
    """A length of time, to two or three figures."""
    for unit, size in (("h", 3_600_000), ("min", 60_000), ("s", 1000)):
        if milliseconds >= size:
            return f"{milliseconds / size:.1f} {unit}"
    return f"{milliseconds:.{2 if milliseconds < 1 else 1 if milliseconds < 10 else 0}f} ms"
