"""`hookwright undo`: takes steps back."""

import contextlib
from collections.abc import Sequence

import click

from hookwright.cli._shared import FailureError, WrongUseError, counted, one_line
from hookwright.cli._steps import (
    Progress,
    find_step,
    keys_of,
    name_of,
    opened,
    path_option,
    project_store,
    step_argument,
    worth_listing,
)
from hookwright.cli._terminal import note, say
from hookwright.snapshots import undoing
from hookwright.snapshots.ledger import Ledger
from hookwright.snapshots.manifest import Manifest
from hookwright.snapshots.model import Difference, Step
from hookwright.snapshots.scope import saved_scope
from hookwright.snapshots.store import Store
from hookwright.snapshots.undoing import AGENTS, Outcome

_MOST_SHOWN = 30


@click.command("undo")
@step_argument
@path_option
@click.option("--turn", is_flag=True, help="The agent's steps since the last prompt.")
@click.option(
    "--since", type=click.IntRange(1, 2**62), metavar="STEP", help="The agent's steps from this one on."
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--force", is_flag=True, help="Also replace what was edited since. That can be undone too.")
def command(
    number: int | None, paths: Sequence[str], turn: bool, since: int | None, dry_run: bool, force: bool
) -> None:
    """Restore the files that STEP changed. The default is the agent's latest step that is not undone.

    Later edits survive, and the undo is itself a step. The exit status is 1 if something could not be
    taken back.

    \b
    Examples:
      hookwright undo
      hookwright undo 12 --path .env
      hookwright undo --turn --dry-run
    """
    if sum(map(bool, (number, turn, since))) > 1:
        raise WrongUseError("Give only one of STEP, --turn and --since.")
    store = project_store()
    if not store.exists:
        raise FailureError(
            f"Nothing is saved for {store.root}. Run this in the folder where the agent worked."
        )
    with opened(store, checkpoint=True):
        scope, keys = saved_scope(store), keys_of(store, paths)
        if not scope.limits.copies:
            raise FailureError("`undo` is switched off for this project, so no copies are kept.")
        steps = _chosen(store, keys, number, since, turn=turn)
        with contextlib.closing(Progress("Restoring")) as progress:
            outcome = undoing.undo(
                store, scope, steps, keys, force=force, dry_run=dry_run, on_progress=progress
            )
        _report(store, steps, outcome, dry_run=dry_run)
    if not all(left.harmless for left in outcome.plan.left):
        click.get_current_context().exit(1)


def _chosen(
    store: Store, keys: Sequence[str], number: int | None, since: int | None, *, turn: bool
) -> list[Step]:
    ledger = Ledger(store)
    if number:
        steps = [find_step(store, number)]
    elif since:
        steps = ledger.steps(f"{AGENTS} AND number >= ?", find_step(store, since).number)
    elif turn:
        steps = undoing.steps_of_turn(store)
    else:
        steps = ledger.steps(AGENTS, keys=keys, limit=1)
        newer = "actor = 'unknown' AND lost != '' AND NOT undone_by AND number > ?"
        # This is the step that the user is likely to mean, but it may hold their own edits.
        for doubtful in ledger.steps(newer, steps[0].number if steps else 0, keys=keys, limit=1):
            raise FailureError(
                f"Step {doubtful.number} destroyed {doubtful.lost}, but it is not surely the agent's, "
                f"so nothing was changed. To take it back, run `hookwright undo {doubtful.number}`."
            )
    if keys:
        steps = [step for step in steps if ledger.differences(step.number, keys)]
    if not steps:
        which = (
            f"Step {number} did not change that path" if number else "No step of the agent's is left to undo"
        )
        where = " since the last prompt" if turn else " there" if keys and not number else ""
        raise FailureError(f"{which}{where}. `hookwright history` lists the steps.")
    return steps


def _report(store: Store, steps: Sequence[Step], outcome: Outcome, *, dry_run: bool) -> None:
    actions, merged, left = outcome.plan
    which = (
        f"step {steps[0].number}" if len(steps) == 1 else f"{len(steps)} steps, from {steps[-1].number} on"
    )
    is_partial = not all(each.harmless for each in left)
    if actions:
        click.secho(f"{'Would undo' if dry_run else 'Undid'} {'part of ' * is_partial}{which}:", bold=True)
    else:
        click.echo(
            f"Nothing of {which} could be taken back:"
            if is_partial
            else f"All{' else' * bool(left)} is already as it was before {which}."
        )
    listed = worth_listing(actions)
    for action in listed if dry_run else listed[:_MOST_SHOWN]:
        verb = "merged" if action.key in merged else "restored" if action.after else "removed"
        click.echo(f"  {click.style(verb.ljust(8), fg='green')}  {one_line(name_of(action))}")
    if len(listed) > _MOST_SHOWN and not dry_run:
        click.secho(f"  and {len(listed) - _MOST_SHOWN:,} more", dim=True)
    for key, why, *_ in left:
        name = (
            name_of(Difference(key, entry, entry))
            if (entry := Manifest(store).get(key))
            else key.removeprefix("./")
        )
        click.echo(f"  {click.style('left'.ljust(8), fg='yellow')}  {one_line(name)}: {one_line(why)}")
    if edited := sum(each.forceable for each in left):
        say(f"With --force, {counted(edited, 'later change')} would give way too, and could be brought back.")
        if earlier := Ledger(store).steps(f"{AGENTS} AND number < ?", steps[-1].number, limit=1):
            say(f"To leave it so and go further back, run `hookwright undo {earlier[0].number}`.")
    if outcome.step:
        again = f"`hookwright undo {outcome.step}`"
        note(f"This is step {outcome.step}. {again} takes it back, or with `--path FILE` one file of it.")
