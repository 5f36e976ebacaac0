"""Masks a tool's result and the other hooks' texts, and ends the turn where neither is possible."""

from collections.abc import Callable

from hookwright.hosts import NATIVE, host_named
from hookwright.recipes.mask import held, tokens
from hookwright.sdk import (
    Event,
    PostToolBatch,
    PostToolUse,
    PostToolUseFailure,
    Verdict,
    block,
    context,
    replace_output,
    warn,
)
from hookwright.sdk.deadline import HookTimeout
from hookwright.sdk.running import WITHHELD
from hookwright.secrets.masking import Masker, strings_in
from hookwright.snapshots.old_secrets import masker_for

_EXPLANATION = (
    "hookwright replaced secrets in this result with tokens such as [secret:NAME]. The real values are "
    "unchanged. Use one through its variable or file, and never write a token in its place. "
    "An edit cannot match a token: edit around it, or replace its line with sed."
)
# The user reads a warning, and a note is only logged.
_NOT_FOR_THE_MODEL = ("warn", "note", "terminal")


def masker_of(event: Event) -> Masker:
    return masker_for(event._scope, event.cwd)


def mask_result(event: PostToolUse | PostToolUseFailure) -> list[Verdict]:
    """The result with its secrets masked. An earlier hook may already have replaced it."""
    result = event.tool_response if isinstance(event, PostToolUse) else event.error
    masked = masker_of(event).mask_json(result)
    if masked is result:
        return []
    before, after = (tokens.labels_in("\n".join(strings_in(each))) for each in (result, masked))
    if not host_named(event._surroundings.host).can_replace_output:
        seen = ", ".join(sorted(after - before))
        return [
            warn(f"hookwright: this agent lets no hook mask a result, so the model saw {seen}.", once=True)
        ]
    tokens.remember(event.session_id, after - before)
    return [replace_output(masked, rule="masked"), context(_EXPLANATION)._replace(once=True)]


def mask_verdicts(event: Event) -> None:
    """Mask what the hooks before this one have said, since they may quote a file or a test's output."""
    if not any(_is_for_the_model(verdict) for result in event.results for verdict in result.verdicts):
        return
    try:
        _change_texts(event, masker_of(event).mask)
    except (Exception, HookTimeout):
        _change_texts(event, lambda text: WITHHELD)
        raise


def _change_texts(event: Event, change: Callable[[str], str]) -> None:
    for number, result in enumerate(event.results):
        if result.hook != "mask":
            verdicts = (
                v._replace(text=change(v.text)) if _is_for_the_model(v) else v for v in result.verdicts
            )
            event.results[number] = result._replace(verdicts=tuple(verdicts))


def stop_leak(event: PostToolBatch) -> Verdict | None:
    """The host lets no hook replace a failed call's result, but the turn can end before it is sent."""
    masker = masker_of(event)
    for call in event.tool_calls:
        text, given = ("\n".join(strings_in(call.get(key))) for key in ("tool_response", "tool_input"))
        # An error may quote the call, which the model wrote itself.
        if spans := [span for span in masker.find(text) if text[span.start : span.end] not in given]:
            what = f"the result of {call.get('tool_name')} holds a secret ({spans[0].label})"
            reason = f"hookwright: {what} that could not be masked, so it was not sent to the model."
            if event._surroundings.host == NATIVE:  # any other host drops it for good
                held.hold(event, str(call.get("tool_use_id")), what)
                reason += " To go on, use /rewind or /clear."
            return block(reason, rule="unmasked")
    return None


def _is_for_the_model(verdict: Verdict) -> bool:
    return bool(verdict.text) and verdict.kind not in _NOT_FOR_THE_MODEL
