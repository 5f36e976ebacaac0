"""The trust check of the verbs that run a folder's own hooks."""

import sys
from pathlib import Path

import click

from hookwright.cli._shared import WrongUseError, printable
from hookwright.cli._state import saving
from hookwright.settings.trust import is_trusted, scope, trust

trust_option = click.option(
    "--trust", is_flag=True, help="Run the folder's own hooks, this once, without asking."
)


def require_trust(folder: Path, trusted_once: bool) -> None:
    """Return only if the folder's hooks may run. On a terminal the user is asked, and a yes is kept."""
    if trusted_once or is_trusted(folder):
        return
    problem = f"{scope(folder)} is not trusted, and its hooks can run any command."
    if sys.stdin.isatty() and sys.stderr.isatty():
        click.echo(printable(problem), err=True)
        if click.confirm("Trust it from now on?", err=True):
            with saving():
                trust(folder)
            return
    raise WrongUseError(
        f"{problem}\nSee what they would run with `hookwright audit`. "
        "Then run `hookwright trust` there, or pass --trust."
    )
