"""What the verbs that run hooks share: printing a trace, and ending the hooks on a signal."""

import contextlib
import signal
from collections.abc import Iterable, Iterator

import click

from hookwright.cli._terminal import say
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
    for line in lines:
        label = click.style(line.label.ljust(indent), fg=_COLOURS.get(line.tone), bold=line.tone in _COLOURS)
        say(line.text, label if line.label or line.text else "", dim=line.tone == "faint")
