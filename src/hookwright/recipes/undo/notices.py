"""What the user and the model are told: work that a step destroyed, and whatever keeps undo from saving."""

import os
from collections.abc import Iterator, Sequence

from hookwright.catalog import protected
from hookwright.git.patterns import covers, selects
from hookwright.git.runner import GitError
from hookwright.protocol.tools import CHANGE_TOOLS
from hookwright.sdk import Event, Stop, ToolEvent, Verdict, context, warn
from hookwright.sdk.replies import carries
from hookwright.secrets.files import is_secret
from hookwright.snapshots import losses
from hookwright.snapshots.attribution import OVERLAP
from hookwright.snapshots.ledger import Ledger
from hookwright.snapshots.model import GAPS, REFLOGS, Difference, Step, same_content, shown
from hookwright.snapshots.store import Store
from hookwright.system.folders import config_folder, state_folder
from hookwright.system.paths import posix

_SUBAGENT_TOLD = 2
_LONGEST_QUOTE = 80
_FOR_THE_MODEL = "If the user did not ask for this, stop and tell them before you change anything else."


def not_saving(cause: str) -> Verdict:
    return _once(f"changes are not being saved: {cause}.", "not-saving")


def still_saving() -> Verdict:
    text = "there is much to save, which goes on in the background. Until then, not every file is kept."
    return _once(text, "still-saving")


def too_wide(root: str) -> Verdict:
    text = f"{root} is not a project's own folder, so only the files that a call names are kept."
    return _once(f"{text} Start the agent in the project to have all of it kept.", "too-wide")


def wrong_size(key: str, value: object) -> Verdict:
    return _once(
        f'{key} = {value!r} is not a size, so the default applies. Write it like "500 MB".', "wrong-size"
    )


def of_steps(event: Event, store: Store) -> list[Verdict]:
    """Tell of this session's steps that did harm.

    A step stays under review until an event of the main conversation reaches the model, since Claude Code
    does not show the user what a hook says inside a subagent.
    """
    ledger, verdicts, states = Ledger(store), [], {}
    reaches_model = carries(event.hook_event_name, "context") and not isinstance(event, Stop)
    untold = f"to_review AND to_review != {_SUBAGENT_TOLD}" if event.agent_id else "to_review"
    for step in reversed(ledger.steps(f"{untold} AND session IN (?, '')", event.session_id)):
        call = ledger.call(step.session, step.call) if step.call else None
        # A step is judged once it is whole, unless its agent has gone on and left the command running.
        has_gone_on = (
            call is not None and isinstance(event, ToolEvent) and call.agent == (event.agent_id or "")
        )
        if call and (call.state == "asked" or (call.state == "running" and not has_gone_on)):
            continue
        is_approved = call is not None and call.questioned and step.actor == "agent"
        warning = _warning(event, store, step)
        if warning is None or is_approved or step.undone_by or not step.tool:
            states[step.number] = 0
            continue
        if not event.agent_id:
            verdicts.append(warning)
        if reaches_model:
            verdicts.append(context(f"{warning.text} {_FOR_THE_MODEL}", rule=warning.rule))
            states[step.number] = _SUBAGENT_TOLD if event.agent_id else 0
    for number, state in states.items():  # Only now, since the hook may be run again from its start.
        store.run("UPDATE steps SET to_review = ? WHERE number = ?", state, number)
    return verdicts


def are_due(event: Event, store: Store) -> bool:
    """Whether `of_steps` may have something to tell this session."""
    return bool(Ledger(store).steps("to_review AND session IN (?, '')", event.session_id, limit=1))


def _warning(event: Event, store: Store, step: Step) -> Verdict | None:
    differences = Ledger(store).differences(step.number)
    lost = losses.assess(store, step, differences)
    guarded = [] if lost or step.tool in CHANGE_TOOLS else list(_protected(event, store, differences))
    if not (lost or guarded):
        return None
    text = _describe(step, lost, losses.listed(guarded), differences)
    return warn(_masked(event, text), rule="lost-work" if lost else "protected-file", once=True)


def _describe(step: Step, lost: str, guarded: str, differences: Sequence[Difference]) -> str:
    if step.actor == "agent":
        who = _name_of_call(step)
    elif step.tool == "background":  # or a test run
        who = "A running command, or the user,"
    else:
        who = "An unfinished call, or the user,"
    harm = f"destroyed unsaved work: {lost}" if lost else f"changed what is protected: {guarded}"
    gaps = [shown(each.key) for each in differences if each.before and each.before.gap in GAPS]
    rest = f" There is no copy of {losses.listed(gaps)}." if gaps else ""
    return f"hookwright: {who} {harm}. To take it back, run `hookwright undo {step.number}`.{rest}"


def _name_of_call(step: Step) -> str:
    """The host may show the notice under a later call. A command is never cut, which could split a secret."""
    if step.tool == OVERLAP:
        return "One of several overlapping calls"
    if step.tool == "Bash" and len(step.summary) <= _LONGEST_QUOTE and step.summary.isprintable():
        return f"`{step.summary}`"
    return f"A call to {step.tool}"


def _protected(event: Event, store: Store, differences: Sequence[Difference]) -> Iterator[str]:
    """The files that `protect` would not have let a tool change. Lock files do not count."""
    options = event._surroundings.options("protect")
    if options is None:
        return
    moved_head = any(each.is_in_git and each.after and each.after.mode != REFLOGS for each in differences)
    home = posix(os.path.expanduser("~"))
    removed = (each.key for each in differences if each.key.endswith("/.git") and not each.after)
    other_checkouts = tuple(key.removesuffix(".git") for key in removed if key != "./.git")
    found: dict[str, tuple[str, str]] = {}
    for difference in differences:
        key, before, after = difference
        if (
            not before
            or before.is_folder
            or before.owner
            or difference.is_in_git
            or (after and same_content(before, after))
        ):
            continue
        if moved_head and not before.unsaved:
            continue  # Git went from one commit to another.
        if key.startswith(other_checkouts):
            continue  # A whole clone or worktree went. Unsaved work in it counts as a loss.
        path, names = posix(store.path(key)), shown(key).split("/")
        if protected.is_hook_setting(path, posix(config_folder()), posix(state_folder())):
            found[path] = "hook-settings", key
        elif is_secret(path, names, home) or _fits(options.secrets, path, event):
            found[path] = "secret", key
        elif _fits(options.paths, path, event):
            found[path] = "protected-path", key
        elif protected.is_migration(names) and not before.unsaved and after is not None:
            found[path] = "migration", key
    levels = event._surroundings.levels() if found else {}
    unpublished = _unpublished([path for path, (rule, _) in found.items() if rule == "migration"], event)
    for path, (rule, key) in found.items():
        is_allowed = selects(options.allow, lambda one: covers([one], path, event.project))  # noqa: B023
        if not (is_allowed or path in unpublished or levels.get(rule) in ("off", "warn")):
            yield shown(key)


def _fits(patterns: Sequence[str], path: str, event: Event) -> bool:
    return bool(patterns) and covers(patterns, path, event.project)


def _unpublished(migrations: Sequence[str], event: Event) -> set[str]:
    """Those that `protect` lets the agent edit, since no remote has them."""
    if not migrations:
        return set()
    from hookwright.guard.context import CallContext

    groups = CallContext(event.project, os.environ).by_repository(migrations)
    try:
        return {path for each, paths in groups.items() for path in set(paths) - set(each.published(paths))}
    except GitError:
        return set()


def _masked(event: Event, text: str) -> str:
    from hookwright.secrets.known import masker_for

    return masker_for(event._scope, event.cwd).mask(text)


def _once(text: str, rule: str) -> Verdict:
    return warn(f"hookwright undo: {text}", rule=rule, once=True)
