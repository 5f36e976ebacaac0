"""What every verb has in common: its options, its way of failing and of printing."""

import json
import re
from pathlib import Path

import click

# Everything a terminal would obey instead of showing, and text that cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
folder_argument = click.argument("folder", metavar="[DIR]", default=".", type=FOLDER)


class FailureError(click.ClickException):
    """The command was called rightly, and failed."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class WrongUseError(FailureError):
    """The command cannot do its job as called. Exit status 1 is kept for findings and failures."""

    exit_code = 2


def printable(text: str) -> str:
    """Someone else's text, with control characters spelled out. Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """Someone else's text, which cannot pass for a line of our own."""
    return printable(text).replace("\n", "\\n")


def counted(count: int, noun: str) -> str:
    """Such as "1 hook" or "2 hooks"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def print_json(value: object) -> None:
    """The whole output of a verb under --json."""
    click.echo(json.dumps(value, indent=2))
