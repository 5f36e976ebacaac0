"""Keeps secrets, lock files, migrations and hook settings from being changed, and secrets from being read."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

from hookwright.guard.findings import verdicts
from hookwright.guard.judge import protect_harms, reading
from hookwright.guard.ruleset import Level
from hookwright.sdk.events import PreSkillShellCommand, PreToolUse
from hookwright.sdk.hooks import Hook, hook
from hookwright.sdk.verdicts import Verdict


class Options(NamedTuple):
    paths: Annotated[tuple[str, ...], "Paths that may be read but not changed, added to the defaults."] = ()
    secrets: Annotated[
        tuple[str, ...], "Paths that may be neither read nor changed, added to the defaults."
    ] = ()
    allow: Annotated[tuple[str, ...], "Paths that are not protected after all."] = ()
    rules: Annotated[Mapping[str, Level], "The level of a rule, by its id."] = {}


def hooks(options: Options) -> Iterator[Hook[Any, Any]]:
    @hook(name="protect", timeout=10, needs_files=True)
    def protect(event: PreToolUse | PreSkillShellCommand) -> list[Verdict]:
        """Deny a change to a protected file or a look at a secret, and ask about the hooks' own settings."""
        is_masked = event._surroundings.is_masked if _has_maskable_result(event) else bool
        with reading(event) as (steps, context):
            harms = protect_harms(
                steps,
                context,
                paths=options.paths,
                secrets=options.secrets,
                allow=options.allow,
                is_masked=is_masked,
            )
        return verdicts(harms, event, options.rules)

    yield protect


def _has_maskable_result(event: PreToolUse | PreSkillShellCommand) -> bool:
    """No hook can change what Monitor streams, a skill's command prints, or PowerShell prints as it fails."""
    return isinstance(event, PreToolUse) and event.tool_name in ("Bash", "Grep", "Read")
