"""What every verb has in common: its options, its way of failing and of printing."""

import json
import re
from pathlib import Path

import click

# Everything a terminal would obey instead of showing, and text that cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
folder_argument = click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


class WrongUseError(click.ClickException):
    """The command cannot do its job as called. Exit status 1 is kept for findings and failures."""

    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def printable(text: str) -> str:
    """Someone else's text, with control characters spelled out. Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))
