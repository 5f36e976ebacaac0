"""Prints the trace of an event."""

from collections.abc import Iterable

import click

from hookwright.cli._terminal import say
from hookwright.engine.trace import Line

_COLOURS = {"good": "green", "bad": "red", "warning": "yellow"}


def print_trace(lines: Iterable[Line]) -> None:
    """Wrapped under its own column on a terminal, and left whole in a pipe."""
    indent = len(str(Line(text="x"))) - 1
    for line in lines:
        label = click.style(line.label.ljust(indent), fg=_COLOURS.get(line.tone), bold=line.tone in _COLOURS)
        say(line.text, label if line.label or line.text else "", dim=line.tone == "faint")
