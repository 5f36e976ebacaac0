"""`hookwright pause`."""

import os
from datetime import datetime

import click

from hookwright.cli._duration import duration
from hookwright.cli._shared import WrongUseError, json_option, print_json
from hookwright.cli._state import saving
from hookwright.cli._terminal import say
from hookwright.install.hooks import hook_names
from hookwright.protocol.spelling import suggest
from hookwright.runtime import pauses

_LONGEST = 30 * 86400


@click.command("pause")
@click.argument("name")
@click.option(
    "--for", "seconds", type=duration, default="30m", metavar="TIME", help="How long. 30m by default."
)
@json_option
def command(name: str, seconds: float, as_json: bool) -> None:
    """Switch one hook off for a while, for you, in all your projects.

    NAME is a ready-made hook, a rule or a Python hook. It comes back by itself, and no shared file changes.

    \b
    Example:
      hookwright pause guard --for 10m
    """
    if name not in (known := hook_names(os.getcwd())):
        raise WrongUseError(f"There is no hook named {name} here; {suggest(name, known)}")
    if name == "gate":
        raise WrongUseError(
            "Claude Code itself runs the gate, so it cannot be paused. Use init --without gate."
        )
    if not 0 < seconds <= _LONGEST:
        raise WrongUseError(
            "A pause lasts from 1s to 30d. To switch a hook off for good, use init --without."
        )
    with saving():
        end = datetime.fromtimestamp(pauses.pause(name, seconds)).astimezone()
    if as_json:
        print_json({"paused": name, "until": end.isoformat(timespec="seconds")})
        return
    day = "" if end.date() == datetime.now().date() else f" on {end:%b %d}"
    say(f"{name} is paused until {end:%H:%M}{day}, in all your projects.")
    say("`hookwright resume` switches it back on sooner.")
