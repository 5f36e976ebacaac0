"""Replaces the secrets in whatever a tool or a hook hands to the model."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from hookwright.hosts import NATIVE
from hookwright.protocol.tools import EDIT_TOOLS
from hookwright.recipes.mask import change_notes, exit_trap, followed, held, mentions, tokens
from hookwright.recipes.mask.conversation import parent_folders
from hookwright.recipes.mask.results import mask_result, mask_verdicts, masker_of, stop_leak
from hookwright.sdk import (
    Event,
    Hook,
    PostToolBatch,
    PostToolUse,
    PostToolUseFailure,
    PreCompact,
    PreToolUse,
    SessionStart,
    UserPromptSubmit,
    Verdict,
    hook,
)
from hookwright.sdk.running import can_replace_error
from hookwright.secrets.known import search_again
from hookwright.system import resident

NAME = "mask"
_SETTINGS: dict[str, Any] = {"name": NAME, "timeout": 10, "needs_files": True}
_WRITING_TOOLS = "|".join(("Bash", "PowerShell", *EDIT_TOOLS, "mcp__.*"))
_SEARCH_AFTER = {"SessionStart": None, "UserPromptSubmit": 0}  # the user may have added a file


class Options(NamedTuple):
    pass


def hooks(options: Options) -> Iterator[Hook[Any, Any]]:
    @hook(on_failure="warn", **_SETTINGS)
    def set_trap(event: SessionStart) -> None:
        exit_trap.install(event)

    @hook(matcher=f"^({_WRITING_TOOLS})$", idle=tokens.has_none, **_SETTINGS)
    def refuse_tokens(event: PreToolUse) -> Verdict | None:
        return tokens.refusal(event, masker_of(event))

    @hook(matcher="Bash", idle=change_notes.is_other_line, on_failure="warn", **_SETTINGS)
    def unfollow(event: PreToolUse) -> Verdict | None:
        return change_notes.redirect(event)

    @hook(on_failure="withhold", **_SETTINGS)
    def result(event: PostToolUse) -> list[Verdict]:
        return mask_result(event)

    @hook(on_failure="withhold", idle=lambda event: not can_replace_error(event), **_SETTINGS)
    def error(event: PostToolUseFailure) -> list[Verdict]:
        return mask_result(event)

    @hook(on_failure="withhold", **_SETTINGS)
    def batch(event: PostToolBatch) -> Verdict | None:
        return stop_leak(event)

    @hook(phase="after", on_failure="warn", **_SETTINGS)
    def look_for_files(event: Event) -> None:
        if not event.testing:
            # Without a server the host waits for the search.
            usual = 5 if resident.has_server() else 60
            search_again(event._scope, after=_SEARCH_AFTER.get(event.hook_event_name, usual))

    yield from (set_trap, refuse_tokens, unfollow, result, error, batch)
    yield from _beside_results()
    yield look_for_files
    for phase in ("inline", "background"):
        yield hook(phase=phase, on_failure="warn", **_SETTINGS)(mask_verdicts)


def _beside_results() -> Iterator[Hook[Any, Any]]:
    """The hooks for what reaches the model in other ways than as a tool's result."""

    @hook(on_failure="warn", **_SETTINGS)
    def notes(event: PostToolBatch) -> Verdict | None:
        return followed.stop_turn(event) if _is_live_claude(event) else None

    @hook(matcher="Edit|Read|Write", on_failure="warn", **_SETTINGS)
    def follow(event: PostToolUse) -> Verdict | None:
        return followed.after_file_tool(event) if _is_live_claude(event) else None

    @hook(on_failure="warn", **_SETTINGS)
    def prompt(event: UserPromptSubmit) -> Verdict | None:
        if not _is_live_claude(event):
            return mentions.refusal(event)
        refusal = mentions.refusal(event) or held.refusal(event)
        about_notes = followed.drop_notes(event, is_blocked=refusal is not None)
        return refusal or about_notes

    @hook(on_failure="warn", **_SETTINGS)
    def compaction(event: PreCompact) -> Verdict | None:
        return held.refusal(event) if _is_live_claude(event) else None

    @hook(matcher="resume|fork|compact", on_failure="warn", **_SETTINGS)
    def resumed(event: SessionStart) -> None:
        if _is_live_claude(event) and not event.agent_id:
            parents = list(parent_folders(event)) if event.source == "fork" else []
            held.inherit(event, parents)
            followed.start(event, parents)

    yield from (resumed, notes, follow, prompt, compaction)


def _is_live_claude(event: Event) -> bool:
    return event._surroundings.host == NATIVE and not event.testing
