"""Rules about a hook's exit status."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hookwright.analysis import facts
from hookwright.analysis.facts import Exit, Print, Stream
from hookwright.analysis.replies import decisions, objects
from hookwright.analysis.sources import language_run_by
from hookwright.analysis.values import Origin
from hookwright.protocol.events import Effect, EventSpec, Form
from hookwright.settings.model import Level
from hookwright.workbench.check.framework import Finding, Severity, lint, locate_field
from hookwright.workbench.check.script_rules.fields import reads
from hookwright.workbench.check.script_rules.intent import (
    halts,
    is_verdict,
    own_prints,
    precedes_exit_2,
    refuses,
    reports_trouble,
    says_blocked,
    says_no,
    words_of,
)
from hookwright.workbench.check.script_rules.subjects import (
    Hook,
    command_hooks,
    keeps_count,
    output_of,
    quoted,
)

_HEEDED = (Effect.DENY, Effect.BLOCK, Effect.TELL_MODEL)
_FAILS_WITH_2 = r"^(make|tsc)|type-?check"
_MEANS_TO_LOOP = (
    r"(?i)\bloop(?! over| through)|keep(s)? (claude )?(working|going)|\bralph|cannot (finish|end)|consecutive"
    r"|\buntil\b.{0,80}\b(pass|green|clean)"
)
_STOPS = ("Stop", "SubagentStop")


def _exits(hook: Hook) -> list[Exit]:
    return [] if hook.handler.is_async else hook.reading.all(Exit)


@lint("exit-1-does-not-block", Severity.ERROR, each=command_hooks)
def exit_1_does_not_block(hook: Hook) -> Iterator[Finding]:
    """A refusal exits 1, which counts as an error of the hook, and the action goes ahead.

    Exit 2, or print a JSON decision.
    """
    event = hook.event
    fails_closed = hook.handler.fields.get("onFailure") == "block" and event.name not in _STOPS
    if fails_closed or event.name == "WorktreeCreate" or not (event.can_block or event.on_exit_2 in _HEEDED):
        return
    for exit in _exits(hook):
        if exit.check and not re.search(_FAILS_WITH_2, exit.check):
            yield from _bare_check(hook, exit)
        if exit.status in (None, 0, 2) or any(map(refuses, exit.printed)) or not is_verdict(exit):
            continue
        if event.can_block:
            message = f"exit {exit.status} does not block, so the action goes ahead"
        elif says_no(exit) or exit.arm.about & Origin.CHECK:
            message = f"after exit {exit.status} Claude is told nothing, and carries on"
        else:
            continue
        fix = "exit 2" if event.on_exit_2 in _HEEDED else _decision_fix(event)
        if fix == "exit 2" and {one.stream for one in own_prints(exit)} == {Stream.STDOUT}:
            fix += ", and write the reason to stderr"
        doubt = "" if says_no(exit) else hook.length_doubt(exit.at)
        if exit.status != 1 and not says_blocked(exit) and any(other.status == 2 for other in _exits(hook)):
            doubt = "it may report trouble, since the hook refuses with exit 2 elsewhere"
        if not hook.has_subject and "abort" in words_of(exit).lower():
            doubt = "it may give up its own job, and mean to stop nothing"
        yield hook.finding(exit.at, message, fix, doubt=doubt)


def _bare_check(hook: Hook, exit: Exit) -> Iterator[Finding]:
    """A hook that ends with the status of a check. Before a call, that can only be meant as a gate."""
    cause, fix = f"{quoted(exit.check)} fails with exit 1", "add >&2 || exit 2"
    if hook.event.name == "PreToolUse":
        yield hook.finding(exit.at, f"{cause}, which does not block, so the action goes ahead", fix)
    elif hook.event.name == "PostToolUse":
        message = f"{cause}, so Claude is not told what it found"
        yield hook.finding(exit.at, message, fix, doubt="it may be for the user alone")


def _decision_fix(event: EventSpec) -> str:
    if event.form is Form.BEHAVIOR:
        return f'print a JSON reply with {event.form.value} "deny"'
    return "refuse on an event that can block, such as PreToolUse or UserPromptSubmit"


@lint("async-cannot-block", Severity.ERROR, each=command_hooks)
def async_cannot_block(hook: Hook) -> Iterator[Finding]:
    """A guard runs in the background, so the action has gone ahead by the time it refuses.

    Remove `async`. `asyncRewake` is right only where Claude can act on the answer later, as on Stop.
    """
    key = "asyncRewake" if hook.handler.fields.get("asyncRewake") else "async"
    is_meant_for_later = "rewakeMessage" in hook.handler.fields
    may_wait = key == "asyncRewake" and (
        hook.event.name in _STOPS or not hook.event.can_block or is_meant_for_later
    )
    if not hook.handler.is_async or may_wait or not (hook.event.can_block or hook.event.on_exit_2 in _HEEDED):
        return
    stated = {said for one in hook.reading.all(Print) for reply in one.replies for said in decisions(reply)}
    exits_2 = any(exit.status == 2 and not reports_trouble(exit) for exit in hook.reading.all(Exit))
    if exits_2 or stated & {"deny", "block", "ask"}:
        message = "this hook refuses, but it runs in the background, so nothing waits for its answer"
        fix = f"remove `{key}`" if hook.event.can_block else "remove `async`, or write `asyncRewake` for it"
        yield Finding(locate_field(hook.handler, key), message, fix)


@lint("event-cannot-block", Severity.ERROR, each=command_hooks)
def event_cannot_block(hook: Hook) -> Iterator[Finding]:
    """The hook exits 2 or answers `block` on an event that ignores it, or refuses a call that has run.

    Use another event, or this event's own decision object.
    """
    event = hook.event
    for exit in _exits(hook):
        if exit.status == 2 and event.name == "PostToolUse" and _is_guard(hook, exit):
            message = "PostToolUse comes after the call has run, so this refusal stops nothing"
            yield hook.inference(exit.at, message, "move the hook to PreToolUse")
        if exit.status != 2 or event.on_exit_2 in _HEEDED or exit.arm.handles_error:
            continue
        has_failed = event.name == "Setup" or (not hook.has_subject and "fail" in words_of(exit).lower())
        is_report = event.on_exit_2 is Effect.TELL_USER and (
            reports_trouble(exit) or (has_failed and not says_no(exit))
        )
        serves_another = event.form is None and any(
            one.on_exit_2 in _HEEDED for one in hook.other_events(exit.at)
        )
        if not (is_report or serves_another or (event.form and any(map(refuses, exit.printed)))):
            effect = "is ignored" if event.on_exit_2 is Effect.NOTHING else "only shows stderr to the user"
            message = f"on {event.name} exit 2 {effect}, so nothing is blocked"
            yield hook.inference(exit.at, message, _decision_fix(event))
    for one in hook.reading.all(Print):
        if event.form is None and refuses(one) and not any(other.form for other in hook.other_events(one.at)):
            message = f"{event.name} takes no decision, so nothing is blocked"
            yield hook.inference(one.at, message, _decision_fix(event))
        if not halts(one) or event.name == "SessionEnd" or refuses(one) or precedes_exit_2(one, _exits(hook)):
            continue
        if not any(other.halts for other in (event, *hook.other_events(one.at))):
            message = f'{event.name} ignores "continue": false, so nothing is stopped'
            yield hook.inference(one.at, message, _decision_fix(event))
        elif (
            event.name == "PreToolUse" and Origin.PAYLOAD in one.arm.reason and not hook.other_events(one.at)
        ):
            message = '"continue": false ends the turn only after this call has run'
            yield hook.inference(one.at, message, 'set permissionDecision to "deny", or exit 2')


def _is_guard(hook: Hook, exit: Exit) -> bool:
    """Whether a hook refuses a call by its command or path alone, as opposed to reporting on what it did."""
    reading = hook.reading
    # After an edit it is fair to object to its text, or to ask Claude to take it back.
    guards_path = (
        {path[1] for path in hook.fields_read if path[:1] == ("tool_input",) and path[1:]} == {"file_path"}
        and says_blocked(exit)
        and not re.search(r"(?i)revert|undo|restore", words_of(exit))
    )
    return (
        says_no(exit)
        and (reads(hook, "tool_input.command") or guards_path)
        and ("tool_response",) not in hook.fields_read
        and not hook.other_events(exit.at)
        and not reading.has(facts.Opened, facts.Unread)
        and all(
            run.argv[0] in ("jq", "grep", "cat", "basename") or language_run_by(run.argv[0])
            for run in reading.all(facts.Run)
        )
    )


@lint("reason-on-stdout", Severity.WARNING, each=command_hooks)
def reason_on_stdout(hook: Hook) -> Iterator[Finding]:
    """The hook exits 2 with its reason on stdout, so Claude is given no reason.

    Write the reason to stderr.
    """
    for exit in _exits(hook):
        if exit.status != 2 or hook.event.on_exit_2 not in _HEEDED or exit.arm.handles_error:
            continue
        if any(refuses(one) or halts(one) for one in exit.printed):
            continue
        asks = (one for one in own_prints(exit) if any("ask" in decisions(reply) for reply in one.replies))
        if asking := next(asks, None):
            yield hook.finding(asking.at, "exit 2 refuses the call, so the user is never asked", "exit 0")
            continue
        own = own_prints(exit) or [one for one in exit.printed if one.arm.leads_to(exit.arm)]
        said = [one for one in own if one.stream is Stream.STDOUT and not one.may_be_empty]
        errors = (one for one in exit.printed if one.stream is Stream.STDERR)
        if said and not any(one in own or _may_explain(one, exit, said[0]) for one in errors):
            # What a failed check has printed is the reason, and a line before it only announces it.
            reports = (one for one in reversed(exit.printed) if one.program and Origin.CHECK in one.origins)
            first = next((one for one in said if not one.program), said[0])
            if not own_prints(exit):
                first = next((one for one in reports if one in said), first)
            what = output_of(first) if first.program else "the reason"
            message = f"{what} goes to stdout, but after exit 2 only stderr is passed on"
            has_other_reason = any(one.stream is Stream.STDERR for one in exit.printed)
            doubt = hook.length_doubt(first.at) if has_other_reason else ""
            yield hook.finding(first.at, message, "write it to stderr", doubt=doubt)
        elif report := _lost_report(exit):
            message = f"{output_of(report)} goes to stdout, so Claude is told only that it failed"
            yield hook.finding(report.at, message, "add >&2", doubt="that may be enough")


def _lost_report(exit: Exit) -> Print | None:
    """What the check that decides an exit has printed, unless some of that reaches stderr."""
    reports = [one for one in exit.printed if Origin.CHECK in one.origins]
    is_lost = Origin.CHECK in exit.arm.reason and all(one.stream is Stream.STDOUT for one in reports)
    return reports[-1] if is_lost and reports and reports[-1].program else None


def _may_explain(error: Print, exit: Exit, reason: Print) -> bool:
    """Whether text on stderr may be about a refusal, as opposed to a line that every call gets."""
    is_routine = not (error.program or error.origins or error.arm.is_conditional)
    return error.number > reason.number or (error.arm.leads_to(exit.arm) and not is_routine)


@lint("stop-loop", Severity.WARNING, each=command_hooks)
def stop_loop(hook: Hook) -> Iterator[Finding]:
    """A Stop hook blocks without reading `stop_hook_active`, so it can send Claude back eight times.

    Exit 0 when `stop_hook_active` is true.
    """
    reading = hook.reading
    if hook.event.name not in _STOPS or hook.handler.is_async or reading.mentions("stop_hook_active"):
        return
    if (
        ("stop_hook_active",) in hook.fields_read
        or keeps_count(reading)
        or any(map(_may_check, reading.all(facts.Unread)))
    ):
        return
    blocks: list[Exit | Print] = [one for one in _exits(hook) if one.status == 2]
    blocks += [one for one in reading.all(Print) if refuses(one) or _adds_context(one)]
    for block in [block for block in blocks if not block.arm.handles_error][:1]:
        how = "blocks" if isinstance(block, Exit) or refuses(block) else "additionalContext blocks"
        message = (
            f"this {how} the stop without reading stop_hook_active, "
            "so it repeats eight times whenever Claude cannot comply"
        )
        doubt = "that may be meant" if _may_mean_to_repeat(hook, block) else ""
        fix = "exit 0 when stop_hook_active is true, or when the failure is the same as last time"
        yield hook.inference(block.at, message, fix, doubt=doubt)


def _may_mean_to_repeat(hook: Hook, block: Exit | Print) -> bool:
    """Whether the script says so, or blocks by the transcript or a file of its own, and not by a check."""
    reading = hook.reading
    if any(re.search(_MEANS_TO_LOOP, text) for text in reading.code.values()):
        return True
    has_state = reads(hook, "transcript_path") or any(
        one.path.endswith(".json") for one in reading.all(facts.Opened)
    )
    return Origin.CHECK not in block.arm.reason and (
        has_state or hook.handler.level in (Level.SKILL, Level.AGENT)
    )


def _may_check(unread: facts.Unread) -> bool:
    """Whether code that was not read is a script, which may look at the payload, and not a mere command."""
    return bool(unread.file or unread.what == facts.INLINE or re.search(r"/|\.\w{2,4}$", unread.what))


def _adds_context(one: Print) -> bool:
    """Whether a print adds context on Stop, which continues the turn as a block does."""
    inners = (inner for reply in one.replies for inner in objects(reply, "hookSpecificOutput"))
    return any(
        "additionalContext" in inner and name in _STOPS
        for inner in inners
        for name in inner.get("hookEventName", ())
    )


@lint("status-masked", Severity.WARNING, each=command_hooks)
def status_masked(hook: Hook) -> Iterator[Finding]:
    """A check is piped into `tail` or `head`, whose success hides its failure.

    Set `pipefail` in a bash script, or capture the output first and test the status.
    """
    if hook.event.on_exit_2 not in _HEEDED or hook.handler.fields.get("async"):
        return
    can_object = any(exit.status != 0 for exit in hook.reading.all(Exit))
    if not can_object and not any(one.replies for one in hook.reading.all(Print)):
        return  # it would pass with the right status too
    for masked in hook.reading.all(facts.MaskedStatus)[:1]:
        message = (
            f"the pipeline has the status of {masked.filter}, so a failure of {quoted(masked.check)} is lost"
        )
        yield hook.inference(
            masked.at,
            message,
            'set pipefail in bash, or capture first: out=$(CHECK 2>&1) || { echo "$out" >&2; exit 2; }',
        )
