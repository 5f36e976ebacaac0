"""Stops tool calls that would destroy work, data or shared history."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

from hookwright.guard.findings import verdicts
from hookwright.guard.judge import PROTECTED_BRANCHES, SHARED_BRANCHES, guard_harms, reading
from hookwright.guard.ruleset import Level
from hookwright.sdk.events import PreSkillShellCommand, PreToolUse
from hookwright.sdk.hooks import Hook, hook
from hookwright.sdk.verdicts import Verdict


class Options(NamedTuple):
    protected_branches: Annotated[
        tuple[str, ...], "Branches that the agent may not push to. HEAD is the remote's default branch."
    ] = PROTECTED_BRANCHES
    shared_branches: Annotated[
        tuple[str, ...], "Further branches that the agent may push to, but not rewrite or delete."
    ] = SHARED_BRANCHES
    disposable: Annotated[
        tuple[str, ...], "Paths that are safe to delete or replace, beyond what the guard works out."
    ] = ()
    allow: Annotated[tuple[str, ...], "Commands that the guard lets through, with * for any text."] = ()
    rules: Annotated[Mapping[str, Level], "The level of a rule, by its id."] = {}


def hooks(options: Options) -> Iterator[Hook[Any, Any]]:
    @hook(name="guard", timeout=10, needs_files=True)
    def guard(event: PreToolUse | PreSkillShellCommand) -> list[Verdict]:
        """Refuse what would surely lose something, and ask where that cannot be known."""
        with reading(event) as (steps, context):
            harms = guard_harms(
                steps,
                context,
                protected_branches=options.protected_branches,
                shared_branches=options.shared_branches,
                disposable=options.disposable,
                allow=options.allow,
            )
        return verdicts(harms, event, options.rules)

    yield guard
