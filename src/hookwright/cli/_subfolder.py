"""Warns a user who stands in a subfolder, where the project's hooks are not in force."""

from pathlib import Path

import click

from hookwright.cli._terminal import wrapped
from hookwright.workbench.folders import project_around


def mention_project_above(folder: Path) -> None:
    """On stderr, so that --json stays whole."""
    project = project_around(folder)
    if project != folder.resolve() and (project / ".claude" / "settings.json").is_file():
        text = f"This is a subfolder of {project}, whose hooks apply only to sessions started there."
        click.echo(f"note: {wrapped(text, len('note: '))}", err=True)
