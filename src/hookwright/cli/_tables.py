"""Columns that fit the terminal."""

import sys
from collections.abc import Sequence

import click

from hookwright.cli._terminal import fitted, width

_BAR = 10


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
        click.secho("  ".join([*cells, row[-1] if bars else ""]).rstrip(), bold=row is heads or None)


def span(milliseconds: float) -> str:
    """A length of time, to two or three figures."""
    for unit, size in (("h", 3_600_000), ("min", 60_000), ("s", 1000)):
        if milliseconds >= size:
            return f"{milliseconds / size:.1f} {unit}"
    return f"{milliseconds:.{2 if milliseconds < 1 else 1 if milliseconds < 10 else 0}f} ms"
