"""`hookwright trust`: allow a folder's own hooks and commands to run."""

from pathlib import Path

import click

from hookwright.cli._shared import WrongUseError, folder_argument, json_option, print_json
from hookwright.cli._state import saving
from hookwright.cli._terminal import say
from hookwright.settings import trust
from hookwright.settings.places import state_file


@click.command()
@folder_argument
@click.option("--revoke", is_flag=True, help="Take the trust back.")
@click.option("--status", is_flag=True, help="Only say whether DIR is trusted; exit with 1 if not.")
@json_option
def command(folder: Path, revoke: bool, status: bool, as_json: bool) -> None:
    """Allow a folder's own hooks and commands to run.

    In a git repository this covers the whole repository and its worktrees, but no repository
    inside it. A folder that you have accepted in Claude Code is trusted already. To see first what
    a folder would run, use `hookwright audit`.

    \b
    Example:
      hookwright trust
      hookwright trust --revoke ~/src/app
    """
    if revoke and status:
        raise WrongUseError("Choose either --revoke or --status.")
    folder = folder.absolute()
    with saving():
        revoked = trust.revoke(folder) if revoke else []
        if not (revoke or status):
            trust.trust(folder)
    recorded, accepted = trust.recorded_as(folder), trust.accepted_as(folder)
    is_trusted = bool(recorded or accepted)
    if as_json:
        state = {"trusted": is_trusted, "recorded": recorded, "accepted_in_claude_code": accepted}
        print_json({"folder": trust.scope(folder), **state, "revoked": revoked})
    else:
        for name in revoked:
            say(f"Removed the record of {name}.")
        say(_describe(folder, recorded, accepted))
    raise SystemExit(int(is_trusted if revoke else not is_trusted))


def _describe(folder: Path, recorded: str | None, accepted: str | None) -> str:
    if recorded:
        return f"{recorded} is trusted: its hooks and commands may run."
    if accepted:
        return (
            f"{accepted} is trusted, because you accepted it in Claude Code.\n"
            f"To undo that, set its hasTrustDialogAccepted to false in {state_file()}."
        )
    return f"{trust.scope(folder)} is not trusted."
