"""What the verbs that run hooks share: printing a trace, and ending the hooks on a signal."""

import contextlib
import os
import shutil
import signal
import sys
import textwrap
from collections.abc import Iterable, Iterator

import click

from hookwright.cli._shared import printable
from hookwright.engine.trace import Line

_COLOURS = {"good": "green", "bad": "red", "warning": "yellow"}


@contextlib.contextmanager
def terminate_as_interrupt() -> Iterator[None]:
    """Hooks have sessions of their own, so no signal reaches them unless we live to pass it on."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def print_trace(lines: Iterable[Line]) -> None:
    """Wrapped under its own column on a terminal, and left whole in a pipe."""
    indent = len(str(Line(text="x"))) - 1
    width = max(shutil.get_terminal_size().columns - indent, 30)
    for line in lines:
        text = printable(line.text)
        pieces = textwrap.wrap(text, width, break_on_hyphens=False) if sys.stdout.isatty() else [text]
        label = click.style(line.label.ljust(indent), fg=_COLOURS.get(line.tone), bold=line.tone in _COLOURS)
        body = click.style(("\n" + " " * indent).join(pieces), dim=line.tone == "faint")
        click.echo(
            label + body if line.label or text else "", color=False if os.environ.get("NO_COLOR") else None
        )
