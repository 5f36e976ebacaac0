"""From a tool call to its harms: reduce it to effects once, then let each hook weigh them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from hookwright.git.runner import GitError
from hookwright.guard.context import CallContext
from hookwright.guard.effects import Change, Harm, Incidental, Push, Record, Reveal, Send, Step, Tamper
from hookwright.guard.findings import Finding, findings
from hookwright.guard.reduce import reduce_call
from hookwright.guard.ruleset import RULES, Hook
from hookwright.hosts import host_named
from hookwright.sdk.base import ToolEvent
from hookwright.system.resident import repeatable

# HEAD stands for the remote's default branch, whatever it is called.
PROTECTED_BRANCHES = ("HEAD", "main", "master", "trunk")
SHARED_BRANCHES = (*PROTECTED_BRANCHES, "develop", "development", "staging", "production", "release/*")

_PROTECTS_OWN = (Reveal, Incidental, Send, Record, Change)
_OF_SERVICES = ("database", "infra", "destructive-verb")


@contextmanager
def reading(event: ToolEvent) -> Iterator[tuple[list[Step], CallContext]]:
    """The event's steps, and the context that they happen in, for a block that only weighs them."""
    try:
        with repeatable():
            yield read(event)
    except BaseException:
        vars(event).pop("_guard", None)  # A context that was cut short may hold half an answer.
        raise


def read(event: ToolEvent) -> tuple[list[Step], CallContext]:
    # Kept on the event, as its own cached properties are, so that it goes when the event does.
    kept: dict[str, tuple[list[Step], CallContext]] = vars(event)
    if "_guard" not in kept:
        is_readable = host_named(event._surroundings.host).readable_transcripts
        transcript = event.transcript_path if is_readable else None
        session = event.session_id if event._surroundings.options("undo") else ""
        context = CallContext(
            event.cwd or os.getcwd(), os.environ, transcript, event._surroundings.project, session
        )
        kept["_guard"] = (
            reduce_call(event.tool_name, event.tool_input, context, lambda: event.commands),
            context,
        )
    return kept["_guard"]


def judge(tool: str, tool_input: Mapping[str, Any], context: CallContext) -> list[Finding]:
    """What both hooks, with their default options, have against a call."""
    steps = reduce_call(tool, tool_input, context)
    return findings(guard_harms(steps, context) + protect_harms(steps, context), {})


def guard_harms(
    steps: Sequence[Step],
    context: CallContext,
    protected_branches: Sequence[str] = PROTECTED_BRANCHES,
    shared_branches: Sequence[str] = SHARED_BRANCHES,
    disposable: Sequence[str] = (),
    allow: Sequence[str] = (),
) -> list[Harm]:
    """The work, data and shared history that the steps would destroy."""
    steps = [
        _with_local_database(step, context)
        for step in steps
        if not isinstance(step.effect, _PROTECTS_OWN) and not _is_allowed(step, allow, context)
    ]
    steps = _without_guesses(steps)
    if not steps:
        return []
    from hookwright.guard.policies.destruction import Destruction

    destruction = Destruction(context, protected_branches, shared_branches, disposable)
    return _harms("guard", steps, destruction.harms(steps))


def protect_harms(
    steps: Sequence[Step],
    context: CallContext,
    paths: Sequence[str] = (),
    secrets: Sequence[str] = (),
    allow: Sequence[str] = (),
    is_masked: Callable[[], bool] = bool,
) -> list[Harm]:
    """The protected files that the steps would change, and the secrets they would show."""
    steps = [step for step in steps if not isinstance(step.effect, Push)]
    if not steps:
        return []
    from hookwright.guard.policies import protection
    from hookwright.guard.policies.protected_files import ProtectedFiles

    files = ProtectedFiles(context, paths, secrets, allow)
    return _harms("protect", steps, protection.harms(steps, context, files, is_masked))


def _is_allowed(step: Step, patterns: Sequence[str], context: CallContext) -> bool:
    """An entry that does not name production does not cover a service's command that is aimed there."""
    effect = step.effect
    commands = [] if isinstance(effect, Tamper) else [*filter(None, (step.command, step.script))]
    fitting = [
        pattern for pattern in patterns if any(each.matches(pattern, strict=True) for each in commands)
    ]
    rule = effect.rule if isinstance(effect, Harm) else ""
    if not fitting or not (rule in _OF_SERVICES or step.remote):
        return bool(fitting)
    from hookwright.guard.aim import as_started, is_aimed_at_production, is_sent_elsewhere
    from hookwright.guard.rules.arguments import is_production

    is_database = rule == "database"
    return is_production(fitting) or not any(
        is_aimed_at_production(command, context, with_files=is_database)
        or (is_database and is_sent_elsewhere(command, context))
        for command in (as_started(each, step.starters) for each in commands)
    )


def _with_local_database(step: Step, context: CallContext) -> Step:
    """The rules for databases do not ask where one is, so that is settled here for all of them."""
    if not (isinstance(step.effect, Harm) and step.effect.rule == "database" and step.command):
        return step
    from hookwright.guard.aim import as_started, is_local_database

    if not is_local_database(as_started(step.command, step.starters), context):
        return step
    return step._replace(effect=step.effect._replace(rule="local-database"))


def _without_guesses(steps: Sequence[Step]) -> list[Step]:
    """A task such as `db:reset` is not also judged by its name once it is seen to reset a local database."""
    harms = [(step, step.effect.rule) for step in steps if isinstance(step.effect, Harm)]
    read = {id(each) for step, rule in harms if rule == "local-database" for each in step.starters}
    guesses = {id(step) for step, rule in harms if rule == "destructive-verb" and id(step.command) in read}
    return [step for step in steps if id(step) not in guesses]


def _harms(hook: Hook, steps: Sequence[Step], weighed: Iterable[Harm]) -> list[Harm]:
    """The harms that the rules have established, and those that the hook's policy finds."""
    harms = [step.effect for step in steps if isinstance(step.effect, Harm)]
    harms = [harm for harm in harms if RULES[harm.rule].hook == hook]
    harms += [Harm.of_tampering(*step.effect) for step in steps if isinstance(step.effect, Tamper)]
    try:
        for harm in weighed:
            harms.append(harm)
    except GitError as error:
        harms.append(Harm.unchecked(error))
    return harms
