"""`hookwright resume`."""

import click

from hookwright.cli._shared import json_option, print_json
from hookwright.cli._state import saving
from hookwright.cli._terminal import say
from hookwright.runtime import pauses


@click.command("resume")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """Switch a paused hook back on, or all of them.

    \b
    Example:
      hookwright resume guard
    """
    with saving():
        resumed = pauses.resume(name)
    still = list(pauses.paused())
    if as_json:
        print_json({"resumed": resumed, "paused": still})
        return
    lines = [f"{each} is back on." for each in resumed] or [
        f"{name} is not paused." if name else "Nothing is paused."
    ]
    lines += [f"{each} is still paused." for each in still]
    say("\n".join(lines))
