"""A length of time on the command line, such as 30m or 1h30m."""

import re

import click

from hookwright.cli._shared import printable

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_PART = r"(\d{1,6}(?:\.\d+)?) ?([smhdw])(?:(?:ec|econd|in|inute|our|ay|eek)s?)? ?"


def duration(text: str) -> float:
    """The seconds that a text stands for. For use as an option's `type`."""
    if not re.fullmatch(f"(?:{_PART})+", text.lower()):
        raise click.BadParameter(
            f'"{printable(text)}" is not a length of time. Write one like 30m, 2h or 1d.'
        )
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_PART, text.lower()))
